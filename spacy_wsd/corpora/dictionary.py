"""Build labelled Docs from WordNet's examples and definitions."""

from collections.abc import Collection, Iterator

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations.labels import (
    DEFINITION_SOURCE,
    EXAMPLE_SOURCE,
    SOURCE_KEY,
    SPANS_KEY,
    find_contiguous_ranges,
)
from ..lexicon.lexicon import Lexicon
from ..targets.detection import find_expression
from ..text.tokenization import get_token_texts
from .labelled_text import is_held_out


def generate_dictionary_docs(nlp: Language, lexicon: Lexicon, sample_stride: int) -> Iterator[Doc]:
    """Yield the examples, then the definitions, of every `sample_stride`th synset of `lexicon`."""
    synset_ids = range(0, lexicon.inventory.synset_count, sample_stride)
    yield from generate_example_docs(nlp, lexicon, synset_ids)
    yield from generate_definition_docs(nlp, lexicon, synset_ids)


def generate_example_docs(
    nlp: Language, lexicon: Lexicon, synset_ids: Collection[int], *, held_out: bool = False
) -> Iterator[Doc]:
    """Yield each example of `synset_ids` in which `lexicon` finds one of the synset's lemmas.

    `held_out` selects the development examples instead of the training examples.
    """
    for sense_ids in map(lexicon.inventory.get_synset_members, synset_ids):
        for i, example in enumerate(lexicon.get_sense(sense_ids[0]).examples):
            if is_held_out(example) != held_out:
                continue
            doc = nlp.make_doc(example)
            text = lexicon.normalize_tokens(get_token_texts(doc))
            if match := find_expression(text.words, sense_ids, lexicon):
                tokens = tuple(text.find_tokens(match[0]))
                # Training leaves out a whole source. With all first examples as one,
                # the gold sense cannot be identified by its lower example count.
                yield _add_label(doc, tokens, match[1], f"{EXAMPLE_SOURCE}-{i}", lexicon)


def generate_definition_docs(
    nlp: Language, lexicon: Lexicon, synset_ids: Collection[int]
) -> Iterator[Doc]:
    """Yield "lemma: definition" for each of `synset_ids`, with its most ambiguous lemma."""

    def count_competing_senses(sense_id: int) -> int:
        lemma, pos = lexicon.get_lemma_pos(sense_id)
        return len(lexicon.get_lemma_sense_ids(lemma, pos))

    for sense_ids in map(lexicon.inventory.get_synset_members, synset_ids):
        sense_id = max(sense_ids, key=count_competing_senses)
        if count_competing_senses(sense_id) > 1:
            sense = lexicon.get_sense(sense_id)
            doc = nlp.make_doc(f"{sense.lemma}: {sense.gloss}")
            tokens = tuple(range(len(nlp.make_doc(sense.lemma))))
            yield _add_label(doc, tokens, sense_id, DEFINITION_SOURCE, lexicon)


def _add_label(
    doc: Doc, tokens: tuple[int, ...], sense_id: int, source: str, lexicon: Lexicon
) -> Doc:
    doc.spans[SPANS_KEY] = [
        Span(doc, start, end, lexicon.keys[sense_id], span_id="target")
        for start, end in find_contiguous_ranges(tokens)
    ]
    doc.user_data[SOURCE_KEY] = source
    return doc
