"""Read SemCor 3.0 from the XML that NLTK distributes."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

from ..lexicon.inventory import Inventory
from ..lexicon.sense_keys import parse_sense_key
from ..text.normalization import get_lookup_form
from .assets import Asset
from .detokenization import CorpusToken, Document
from .wordnet import strip_marker

ASSET = Asset(
    "semcor", ("br-*.xml",), "8fb7072e9b3c84743d6458d032ba95a5c348d63f3fdd8e4e679ddcb23e7ef386"
)
# The lexicographer files in which a name of each class may have a specific sense.
_NAME_FILES = {"person": ("18",), "group": ("14", "15"), "location": ("15", "17")}


@dataclass
class SemCor:
    """The corpus, by how completely its documents are tagged."""

    full: list[Document]
    """The documents in which all content words are tagged."""
    verbs_only: list[Document]
    tags: Counter[str]
    """How many tags were `read`, and of those how many `names` and `unknown` keys."""


def read_semcor(path: Path, inventory: Inventory) -> SemCor:
    """Parse SemCor from the zip archive or directory `path`, with the keys that `inventory` has.

    Raises:
        DataError: If `path` cannot be read or holds other data.
    """
    corpus = SemCor([], [], Counter())
    for name, content in ASSET.read_files(path).items():
        root = fromstring(content)
        commands = Counter(word.get("cmd") for word in root.iter("wf"))
        is_full = commands["tag"] < commands["done"]
        sentences = [
            _read_sentence(sentence, is_full, inventory, corpus.tags) for sentence in root.iter("s")
        ]
        document = Document(name.removesuffix(".xml"), sentences)
        (corpus.full if is_full else corpus.verbs_only).append(document)
    return corpus


def _read_sentence(
    sentence: Element, is_full: bool, inventory: Inventory, tags: Counter[str]
) -> list[CorpusToken]:
    tokens = []
    for i, word in enumerate(sentence):
        text = (word.text or "").replace("_", " ").strip() or "-"
        token = CorpusToken(text, id=f"{sentence.get('snum')}.{i}", tag=word.get("pos", ""))
        token.is_complete = word.get("cmd") == "done" or (is_full and word.get("cmd") != "tag")
        if set(word.get("wnsn", "0").split(";")) != {"0"}:
            tags["read"] += 1
            if word.get("pn"):
                tags["names"] += 1
                token.keys = _find_name_keys(text, word.attrib["pn"], inventory)
            else:
                token.keys = _parse_keys(word, inventory)
                tags["unknown"] += not token.keys
        # A word whose sense WordNet has dropped or never had is not a negative example.
        is_unmapped = word.get("lemma") and not word.get("pn") and not token.keys
        if is_unmapped or word.get("ot") in ("metaphor", "nonceword"):
            token.is_complete = False
        tokens.append(token)
    for i, word in enumerate(sentence):
        head = i + int(word.get("dc", 0))
        if head != i and 0 <= head < len(tokens):
            tokens[i].id, tokens[i].keys = tokens[head].id, tokens[head].keys
            tokens[i].is_complete = tokens[head].is_complete
    return tokens


def _parse_keys(word: Element, inventory: Inventory) -> list[str]:
    codes = strip_marker(word.get("lexsn", "")).split(";")
    keys = [f"{word.get('lemma', '').lower()}%{code}" for code in codes]
    return [key for key in keys if inventory.find_sense_id(key) is not None]


def _find_name_keys(text: str, name_class: str, inventory: Inventory) -> list[str]:
    """Return the senses of a name that SemCor gave only a class.

    A location is the one that WordNet lists, but a lone surname is rarely its famous
    bearer's.
    """
    if name_class == "person" and " " not in text:
        return []
    return [
        inventory.keys[sense_id]
        for sense_id in inventory.get_sense_ids(get_lookup_form(text))
        if inventory.is_capitalized[sense_id]
        and parse_sense_key(inventory.keys[sense_id]).lexicographer_file
        in _NAME_FILES.get(name_class, ())
    ]
