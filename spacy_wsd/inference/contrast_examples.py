"""Generate sentences for a WordNet sense, as negative examples for a sense that competes with it.

Most senses have no example, so the lemma replaces a related word in that word's example:
"the dog barked" becomes "the mouse barked".
"""

from collections.abc import Iterator
from itertools import islice

from ..lexicon.candidates import ExpressionType
from ..lexicon.lexicon import Lexicon
from ..lexicon.relations import HYPERNYM, HYPONYM, SIMILAR, VERB_GROUP, get_bundled_relations
from ..targets.detection import find_expression
from ..targets.types import get_expression_type
from ..text.inflection import match_inflection
from ..text.tokenization import tokenize_text

_RELATIONS = (HYPERNYM, HYPONYM, SIMILAR, VERB_GROUP)
_MAX_SYNSET_COUNT = 500


def generate_contrast_examples(sense_id: int, lexicon: Lexicon) -> Iterator[list[str]]:
    """Yield sentences for the WordNet sense `sense_id`, each as a list of words.

    They come from the examples of its synset and then of the nearest synsets in `lexicon`.
    """
    inventory, sense = lexicon.inventory, lexicon.get_sense(sense_id)
    for synset_id in _search_synsets(int(inventory.synset_ids[sense_id])):
        for example in inventory.get_synset(synset_id).examples:
            words = tokenize_text(example)
            match = find_expression(words, inventory.get_synset_members(synset_id), lexicon)
            if match and get_expression_type(match[0]) != ExpressionType.SPLIT:
                tokens, original_lemma = match[0], inventory.get_lemma(match[1])
                replacement = tokenize_text(
                    match_inflection(sense.lemma, sense.pos, original_lemma, words, tokens)
                )
                words[tokens[0] : tokens[-1] + 1] = replacement
                # As a sentence, so that style does not separate it from the user's examples.
                words[0] = words[0][0].upper() + words[0][1:]
                yield words + ["."] * words[-1].isalnum()


def _search_synsets(synset_id: int) -> Iterator[int]:
    """Yield `synset_id` and related synsets, breadth first."""
    relations, queue, seen = get_bundled_relations(), [synset_id], {synset_id}
    for current_id in islice(queue, _MAX_SYNSET_COUNT):
        yield current_id
        new_ids = [
            i for i in relations.get_related_synsets(current_id, _RELATIONS) if i not in seen
        ]
        seen.update(new_ids)
        queue += new_ids
