"""Parse WordNet sense keys such as "bank%1:17:01::"."""

from typing import NamedTuple

# Synset type 5 is a satellite adjective.
_POS_BY_SYNSET_TYPE = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}


class SenseKey(NamedTuple):
    """The fields of a sense key. A field that the key lacks is empty."""

    lemma: str
    pos: str
    lexicographer_file: str
    """The two-digit number of the supersense."""


def parse_sense_key(key: str) -> SenseKey:
    """Return the fields of `key`, which may be any string.

    >>> parse_sense_key("bank%1:17:01::")
    SenseKey(lemma='bank', pos='NOUN', lexicographer_file='17')
    """
    lemma, _, code = key.rpartition("%")
    return SenseKey(lemma, _POS_BY_SYNSET_TYPE.get(code[:1], ""), code[2:4])
