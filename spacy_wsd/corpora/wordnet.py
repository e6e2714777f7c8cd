"""Parse WordNet 3.0's database files."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .assets import Asset

ASSET = Asset(
    "wordnet",
    ("data.*", "index.sense", "*.exc", "lexnames"),
    "21b9f90162a7e4a87700f698049c1dec5c92804fd78313a832ae60ce3853c418",
)
# In this order a synset's index is its interlingual index, less one.
_FILES = {"adj": "ADJ", "adv": "ADV", "verb": "VERB", "noun": "NOUN"}
_POINTER_POS = {"a": "ADJ", "s": "ADJ", "r": "ADV", "v": "VERB", "n": "NOUN"}
_ADJECTIVE_MARKER_PATTERN = re.compile(r"\((?:a|p|ip)\)")
_FIRST_EXAMPLE_PATTERN = re.compile(r'(?:^|[;:,]|\be\.g\.,?)\s*"')


@dataclass(frozen=True)
class Synset:
    """One line of a data file."""

    pos: str
    letter: str
    offset: int
    supersense: int
    lemmas: list[str]
    definition: str
    examples: list[str]
    pointers: list[tuple[str, str, int]]
    """The relation's symbol, and the part of speech and offset that it leads to."""


@dataclass(frozen=True)
class WordNet:
    """The parsed database."""

    synsets: list[Synset]
    senses: list[tuple[str, int, int, int]]
    """Each sense's key, synset offset, number among its lemma's senses, and tag count."""
    supersenses: list[str]
    irregular: dict[str, dict[str, list[str]]]
    """The base forms of irregular inflections, by part of speech."""

    @cached_property
    def synset_ids(self) -> dict[tuple[str, int], int]:
        """Each synset's index in `synsets`, by part of speech and offset."""
        return {(s.pos, s.offset): synset_id for synset_id, s in enumerate(self.synsets)}


def read_wordnet(path: Path) -> WordNet:
    """Parse WordNet 3.0 from the zip archive or directory `path`.

    Raises:
        DataError: If `path` cannot be read or holds other data.
    """
    lines = {name: data.decode().splitlines() for name, data in ASSET.read_files(path).items()}
    irregular: dict[str, dict[str, list[str]]] = {}
    for name, pos in _FILES.items():
        for form, *bases in map(str.split, lines[f"{name}.exc"]):
            irregular.setdefault(pos, {}).setdefault(form, []).extend(bases)
    return WordNet(
        synsets=[
            _parse_synset(line, pos)
            for name, pos in _FILES.items()
            for line in lines[f"data.{name}"]
            if not line.startswith(" ")
        ],
        senses=[
            (key, int(offset), int(number), int(count))
            for key, offset, number, count in map(str.split, lines["index.sense"])
        ],
        supersenses=[line.split()[1] for line in lines["lexnames"]],
        irregular=irregular,
    )


def strip_marker(name: str) -> str:
    """Return the lemma or key `name` without its adjective position marker, such as "(p)"."""
    return _ADJECTIVE_MARKER_PATTERN.sub("", name)


def split_gloss(gloss: str) -> tuple[str, list[str]]:
    """Return the definition and the examples of `gloss`. A definition keeps its quotations."""
    match = _FIRST_EXAMPLE_PATTERN.search(gloss)
    # "(e.g., "...")" illustrates a term inside the definition.
    while match and gloss.count("(", 0, match.end()) > gloss.count(")", 0, match.end()):
        match = _FIRST_EXAMPLE_PATTERN.search(gloss, match.end())
    if not match:
        return gloss.strip("; "), []
    examples = re.findall(r'"([^"]*)(?:"|$)', gloss[match.end() - 1 :])
    examples = [text.strip("; ") for text in examples]
    return gloss[: match.start()].strip(";:, "), [text for text in examples if text]


def _parse_synset(line: str, pos: str) -> Synset:
    columns, gloss = line.split("|", 1)
    offset, supersense, letter, lemma_count, *fields = columns.split()
    end = 2 * int(lemma_count, 16)
    links = fields[end + 1 : end + 1 + 4 * int(fields[end])]
    definition, examples = split_gloss(gloss.strip())
    return Synset(
        pos=pos,
        letter=letter,
        offset=int(offset),
        supersense=int(supersense),
        lemmas=[strip_marker(lemma) for lemma in fields[:end:2]],
        definition=definition,
        examples=examples,
        pointers=[
            (links[i], _POINTER_POS[links[i + 2]], int(links[i + 1]))
            for i in range(0, len(links), 4)
        ],
    )
