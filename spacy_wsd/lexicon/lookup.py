"""Look up WordNet senses without loading a model."""

import re
from functools import cache

from ..errors import WsdError
from .candidates import ExpressionType
from .inventory import get_bundled_inventory
from .lexicon import Lexicon
from .sense import Sense, parse_pos

SYNSET_NAME_PATTERN = re.compile(r"(?P<lemma>.+)\.(?P<letter>[nvasr])\.(?P<number>\d+)")


def get_sense(key: str) -> Sense | None:
    """Return the WordNet sense with the sense key `key`, or None if there is none.

    >>> get_sense("bank%1:17:01::").synset
    'bank.n.01'
    """
    inventory = get_bundled_inventory()
    sense_id = inventory.find_sense_id(key)
    return None if sense_id is None else Sense.from_inventory(inventory, sense_id)


def get_senses(word: str, pos: str | None = None) -> list[Sense]:
    """Return the WordNet senses of `word`, which may be inflected or a multiword.

    They are ordered by base form, part of speech and sense number. `pos` restricts them.

    >>> [sense.lemma for sense in get_senses("geese")]
    ['goose', 'goose', 'goose']

    Raises:
        WsdError: If `pos` is not a part of speech of WordNet.
    """
    lexicon, pos = _get_lexicon(), parse_pos(pos) if pos else None
    candidates = lexicon.get_constrained_candidates(word, None, pos, ExpressionType.SINGLE)
    return list(map(lexicon.get_sense, candidates.sense_ids))


def get_synset_senses(name: str) -> list[Sense]:
    """Return the senses of the synset `name`, such as "animal.n.01".

    As in NLTK, any lemma of the synset may name it, with its own sense number.

    Raises:
        WsdError: If WordNet has no such synset.
    """
    if match := SYNSET_NAME_PATTERN.fullmatch(name.lower()):
        lexicon = _get_lexicon()
        sense_ids = lexicon.get_lemma_sense_ids(match["lemma"], parse_pos(match["letter"]))
        inventory, number = lexicon.inventory, int(match["number"])
        matches = [i for i in sense_ids if lexicon.get_sense(i).synset == name.lower()]
        if matches := matches or [i for i in sense_ids if inventory.sense_numbers[i] == number]:
            member_ids = inventory.get_synset_members(int(inventory.synset_ids[matches[0]]))
            return list(map(lexicon.get_sense, member_ids))
    raise WsdError(
        f"Expected a WordNet synset such as 'animal.n.01', got {name!r}. "
        "`spacy-wsd lookup WORD` lists a word's synsets."
    )


@cache
def _get_lexicon() -> Lexicon:
    return Lexicon(get_bundled_inventory())
