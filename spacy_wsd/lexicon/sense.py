"""The description of a sense, and its counterparts in other libraries."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from ..errors import WsdError, require_extra
from .inventory import Inventory, get_bundled_inventory
from .relations import HYPERNYM, get_bundled_relations

PARTS_OF_SPEECH = ("NOUN", "VERB", "ADJ", "ADV")
_POS_ALIASES = {
    **dict.fromkeys("N PROPN NN NNS NNP NNPS NP NPS".split(), "NOUN"),
    **dict.fromkeys("V AUX MD VB VBD VBG VBN VBP VBZ".split(), "VERB"),
    **dict.fromkeys("A S J ADJECTIVE JJ JJR JJS".split(), "ADJ"),
    **dict.fromkeys("R ADVERB RB RBR RBS RP WRB".split(), "ADV"),
}


def parse_pos(name: str) -> str:
    """Return the member of `PARTS_OF_SPEECH` for its `name` in spaCy, Penn or WordNet.

    Raises:
        WsdError: If `name` is not one of the four open word classes.
    """
    pos = _POS_ALIASES.get(name.upper(), name.upper())
    if pos not in PARTS_OF_SPEECH:
        raise WsdError(f"unknown POS {name!r}. Expected one of {', '.join(PARTS_OF_SPEECH)}.")
    return pos


@dataclass(frozen=True)
class Sense:
    """One meaning of one lemma. A glossary's senses have no WordNet identifiers."""

    key: str
    lemma: str
    pos: str
    gloss: str
    examples: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    supersense: str | None = None
    synset: str | None = None
    offset: int | None = None
    ili: str | None = None

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """Return the sense for `fields` of `dataclasses.asdict`, whose tuples may be lists."""
        sequences = {name: tuple(fields[name]) for name in ("examples", "synonyms")}
        return cls(**{**fields, **sequences})

    @classmethod
    def from_inventory(cls, inventory: Inventory, sense_id: int) -> Self:
        """Return the description of the sense `sense_id` of `inventory`."""
        synset_id = int(inventory.synset_ids[sense_id])
        synset, key_lemma = inventory.get_synset(synset_id), inventory.get_lemma(sense_id)
        lemma = next(word for word in synset.lemmas if word.lower() == key_lemma)
        return cls(
            key=inventory.keys[sense_id],
            lemma=lemma.replace("_", " "),
            pos=PARTS_OF_SPEECH[inventory.pos_ids[sense_id]],
            gloss=synset.gloss,
            examples=synset.examples,
            synonyms=tuple(word.replace("_", " ") for word in synset.lemmas if word != lemma),
            supersense=synset.supersense,
            synset=synset.name,
            offset=synset.offset,
            ili=f"i{synset_id + 1}",
        )

    @property
    def hypernyms(self) -> tuple[str, ...]:
        """The names of its synset and of all above it, nearest first. Empty for a glossary's."""
        return _list_hypernyms(int(self.ili[1:]) - 1) if self.ili else ()

    @property
    def count(self) -> int:
        """How often SemCor tags the sense, as WordNet records it. 0 for a glossary's."""
        sense_id = get_bundled_inventory().find_sense_id(self.key)
        return 0 if sense_id is None else int(get_bundled_relations().counts[sense_id])

    def is_a(self, synset: str) -> bool:
        """Return whether `hypernyms` contains the name `synset`, such as "animal.n.01"."""
        return synset in self.hypernyms

    def to_nltk(self) -> Any:
        """Return NLTK's synset, or None for a glossary's sense.

        Raises:
            MissingExtraError: If NLTK is not installed.
        """
        require_extra("nltk", "nltk")
        from nltk.corpus import wordnet

        if self.synset is None:
            return None
        # By offset, because NLTK's releases number satellite adjectives differently.
        return wordnet.synset_from_pos_and_offset(self.synset.split(".")[-2], self.offset)

    def to_wn(self, lexicon: str) -> Any:
        """Return the synset with the same interlingual id in a `wn` lexicon, or None.

        Args:
            lexicon: An installed lexicon's specifier, such as "oewn:2024" or "omw-es:1.4".

        Raises:
            MissingExtraError: If `wn` is not installed.
        """
        require_extra("wn", "wn")
        import wn

        if self.ili is None:
            return None
        return next(iter(wn.Wordnet(lexicon, expand="").synsets(ili=self.ili)), None)


@lru_cache(10_000)
def _list_hypernyms(synset_id: int) -> tuple[str, ...]:
    relations, synset_ids = get_bundled_relations(), [synset_id]
    # A breadth-first search, in which the list grows as it is read.
    for current_id in synset_ids:
        parent_ids = relations.get_related_synsets(current_id, [HYPERNYM])
        synset_ids += [parent_id for parent_id in parent_ids if parent_id not in synset_ids]
    return tuple(get_bundled_inventory().get_synset(i).name for i in synset_ids)
