"""Read the text of MASC, a corpus of modern American English, as Google publishes it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import fromstring

from .assets import Asset
from .labelled_text import LabelledText

_GENRES = (
    "blog",
    "debate-transcript",
    "essays",
    "ficlets",
    "fiction",
    "govt-docs",
    "journal",
    "letters",
    "non-fiction",
    "technical",
    "travel-guides",
)
# News, but not the Wall Street Journal, from which three of the test sets come.
_NEWS_PATTERN = "masc/*/news*/[!w]*.xml"
ASSET = Asset(
    "masc",
    (*(f"masc/*/{genre}/*.xml" for genre in _GENRES), _NEWS_PATTERN),
    "3113496f24a4c8155b499ccfcbe84db1bc181d59ecf7613b224be30700a2af0a",
)


MAPPING_ASSET = Asset(
    "masc", ("manual_map.txt",), "4be547cad59ca463df43e5187334fbf2bb1f949471b4d87669f97b6ec539b296"
)


def read_texts(path: Path) -> list[str]:
    """Return the paragraphs of edited prose and speech in the asset `path`."""
    documents = ASSET.read_files(path).values()
    return [text for document in documents for text, _ in parse_paragraphs(document, {})]


def read_labelled_paragraphs(path: Path) -> list[LabelledText]:
    """Return `read_texts(path)` with WordNet labels."""
    mapping, documents = read_sense_mapping(path), ASSET.read_files(path).values()
    return [text for document in documents for text in parse_paragraphs(document, mapping)]


def read_sense_mapping(path: Path) -> dict[str, list[str]]:
    """Return the WordNet keys of each Oxford sense, by the manual mapping in the asset `path`."""
    (content,) = MAPPING_ASSET.read_files(path).values()
    return {sense: keys.split(",") for sense, keys in map(str.split, content.decode().splitlines())}


def parse_paragraphs(document: bytes, mapping: Mapping[str, list[str]]) -> Iterator[LabelledText]:
    """Yield the paragraphs of the XML file `document`, with the labels that `mapping` converts."""
    text = ""
    senses: list[tuple[int, int, str]] = []
    for word in fromstring(document):
        if word.get("break_level") == "PARAGRAPH_BREAK":
            yield LabelledText(text, senses)
            text, senses = "", []
        text += " " * bool(text and word.get("break_level") != "NO_BREAK")
        start, text = len(text), text + word.attrib["text"]
        senses += [(start, len(text), key) for key in mapping.get(word.get("sense", ""), ())]
    yield LabelledText(text, senses)
