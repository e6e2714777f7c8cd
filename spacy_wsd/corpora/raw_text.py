"""Sample paragraphs from plain text."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from io import BytesIO, TextIOWrapper
from itertools import accumulate
from pathlib import Path
from random import Random

from ..errors import DataError
from .assets import read_archive

_PARAGRAPH_BREAK_PATTERN = re.compile(r"\n\s*\n")
# Longer paragraphs are cut, so that no text is too long for a pipeline.
_MAX_WORD_COUNT = 200


def sample_paragraphs(paths: Sequence[Path], word_count: int) -> list[str]:
    """Return about `word_count` words as shuffled paragraphs, from `paths`.

    A path is a text file, a zip archive or a directory of those.

    Raises:
        DataError: If a file cannot be read or is not text.
    """
    paragraphs = [
        words[start : start + _MAX_WORD_COUNT]
        for path in paths
        for text in _read_texts(path)
        for words in map(str.split, _PARAGRAPH_BREAK_PATTERN.split(text))
        for start in range(0, len(words), _MAX_WORD_COUNT)
    ]
    Random(0).shuffle(paragraphs)
    totals = accumulate(map(len, paragraphs), initial=0)
    return [" ".join(p) for p, total in zip(paragraphs, totals, strict=False) if total < word_count]


def _read_texts(path: Path) -> Iterator[str]:
    try:
        for name, content in _read_contents(path):
            if b"\0" in content:
                raise DataError(f"{name}: is not UTF-8 text. Save it as UTF-8, or remove it.")
            # Old corpora mix encodings, and a few lost accents do training no harm.
            yield TextIOWrapper(BytesIO(content), "utf-8-sig", errors="ignore").read()
    except (OSError, zipfile.BadZipFile) as error:
        raise DataError(f"{path}: cannot be read ({error}).") from error


def _read_contents(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.is_dir():
        for file in sorted(filter(_is_visible, path.iterdir())):
            yield from _read_contents(file)
    elif path.suffix.lower() == ".zip":
        yield from ((f"{path}, {name}", data) for name, data in read_archive(path, _is_visible))
    else:
        yield str(path), path.read_bytes()


def _is_visible(path: Path) -> bool:
    return not path.name.startswith(".")
