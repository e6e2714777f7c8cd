"""Read the XML and key files of Raganato et al.'s evaluation framework."""

from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, parse

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations.labels import INSTANCES_KEY
from ..errors import DataError, WsdError
from ..lexicon.sense import parse_pos
from ..storage.text_files import read_lines
from .assets import Asset
from .detokenization import CorpusToken, build_labelled_doc

TEST_SETS = {
    "SE2": "senseval2",
    "SE3": "senseval3",
    "SE07": "semeval2007",
    "SE13": "semeval2013",
    "SE15": "semeval2015",
}
ASSET = Asset(
    "raganato",
    ("ALL.data.xml", "ALL.gold.key.txt"),
    "adb49de46aed8585dcfbf804b39471c8bb5578155728a31d885d753e000cb146",
)


def read_keys(lines: Iterable[str], name: str | Path) -> dict[str, list[str]]:
    """Return the sense keys by instance id in the `lines` of the key file `name`.

    Raises:
        DataError: If a line has no key.
    """
    keys: dict[str, list[str]] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        instance, *senses = line.split()
        if not senses:
            raise DataError(f"{name}, line {number}: expected an id, a space and a sense key.")
        keys.setdefault(instance, []).extend(senses)
    return keys


def get_gold_path(path: Path) -> Path:
    """Return the path of X.gold.key.txt for the `path` of X.data.xml."""
    return path.parent / f"{path.stem.removesuffix('.data')}.gold.key.txt"


def read_file(nlp: Language, path: Path, with_gold: bool) -> list[Doc]:
    """Return `read_documents` of X.data.xml at `path`, with its gold keys if `with_gold`.

    Raises:
        DataError: If a file is missing or malformed.
    """
    gold = get_gold_path(path)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise DataError(f"{path}: cannot be read ({error.strerror}).") from error
    return read_documents(
        nlp, content, path, read_keys(read_lines(gold), gold) if with_gold else {}
    )


def read_documents(
    nlp: Language, content: bytes, name: str | Path, keys: Mapping[str, list[str]]
) -> list[Doc]:
    """Return a Doc of `nlp` for each `<text>` in the XML `content`, with the gold `keys`.

    An instance is a span with its id, its POS as the label and its lemma as `kb_id`.

    Raises:
        DataError: If `content` is malformed. The message begins with `name`.
    """
    try:
        texts = list(parse(BytesIO(content)).iter("text"))
    except ParseError as error:
        raise DataError(f"{name}: is not well-formed XML: {error}.") from error
    if not texts:
        raise DataError(f"{name}: has no <text> element, so it is not in Raganato's format.")
    return [_read_text(nlp, text, name, keys) for text in texts]


def _read_text(
    nlp: Language, text: Element, name: str | Path, keys: Mapping[str, list[str]]
) -> Doc:
    tokens: list[CorpusToken] = []
    instances = {}
    for word in text.iter():
        form = " ".join((word.text or "").replace("_", " ").split())
        if word.tag == "instance":
            id_, lemma, pos = (word.get(field, "").strip() for field in ("id", "lemma", "pos"))
            if not (id_ and lemma and pos and form):
                raise DataError(
                    f"{name}: instance {id_ or form!r} needs an id, lemma, pos and text."
                )
            try:
                instances[len(tokens)] = (id_, lemma, parse_pos(pos))
            except WsdError as error:
                raise DataError(f"{name}: instance {id_!r} has an {error}") from error
            tokens.append(CorpusToken(form, keys.get(id_, ()), id_))
        elif word.tag == "wf" and form:
            tokens.append(CorpusToken(form))
    doc, ranges = build_labelled_doc(nlp, tokens, text.get("id", ""))
    doc.spans[INSTANCES_KEY] = [
        Span(doc, *ranges[i], label=pos, kb_id=lemma, span_id=id_)
        for i, (id_, lemma, pos) in instances.items()
    ]
    return doc
