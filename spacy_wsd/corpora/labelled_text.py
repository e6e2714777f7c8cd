"""Read partly labelled corpora, such as the tagged WordNet glosses.

A file is xz-compressed JSON Lines. A record has `text`, and `senses` as a list of
[start, end, key]. A word without a label is not a negative example.
"""

import lzma
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.labels import SPANS_KEY
from ..errors import DataError
from ..lexicon.inventory import Inventory
from ..storage.text_files import decode_lines, parse_json_lines

_DEV_STRIDE = 50


class LabelledText(NamedTuple):
    """A text, and the character offsets and key of each label."""

    text: str
    senses: Sequence[tuple[int, int, str]]


def is_held_out(text: str) -> bool:
    """Return whether the example or definition `text` is among the 2% that are never trained on."""
    return zlib.crc32(text.lower().strip(' ."').encode()) % _DEV_STRIDE == 0


def read_labelled_texts(path: Path) -> list[LabelledText]:
    """Return the records of the file `path` that have labels.

    Raises:
        DataError: If the file is missing or malformed.
    """
    try:
        records = parse_json_lines(decode_lines(lzma.open(path), path), path)  # noqa: SIM115
        return [
            LabelledText(
                record["text"], [(start, end, key) for start, end, key in record["senses"]]
            )
            for _, record in records
            if record["senses"]
        ]
    except DataError:
        raise
    except (OSError, EOFError, lzma.LZMAError, KeyError, TypeError, ValueError) as error:
        raise DataError(
            f"{path}: cannot be read ({error!r}). Expected xz-compressed JSON Lines with `text` "
            "and `senses`."
        ) from error


def build_docs(nlp: Language, texts: Iterable[LabelledText], inventory: Inventory) -> Iterator[Doc]:
    """Yield a Doc of `nlp` for each of `texts` that has a label whose key is in `inventory`."""
    for text, senses in texts:
        doc = nlp.make_doc(text)
        spans = (
            doc.char_span(start, end, key, alignment_mode="expand")
            for start, end, key in senses
            if inventory.find_sense_id(key) is not None
        )
        doc.spans[SPANS_KEY] = list(filter(None, spans))
        if doc.spans[SPANS_KEY]:
            yield doc
