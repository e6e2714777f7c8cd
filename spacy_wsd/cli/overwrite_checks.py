"""Prevent a command's output from replacing its input."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import IO

from spacy.vocab import Vocab

from ..annotations.labels import SPANS_KEY
from ..corpora.docbins import read_docs
from ..errors import DataError
from ..storage.file_formats import FileFormat
from ..storage.text_files import read_lines

TABLE_HEADER = ("word", "key", "prob", "gloss")
"""The first line of `tag`'s table format."""

type File = Path | IO[str]


def is_same_file(*files: File) -> bool:
    """Return whether the two paths or streams `files` are one regular file, or links to it."""
    try:
        statuses = [f.stat() if isinstance(f, Path) else os.fstat(f.fileno()) for f in files]
    except OSError:
        return False
    return os.path.samestat(*statuses) and S_ISREG(statuses[0].st_mode)


def check_output_is_not_input(output: File | None, inputs: Iterable[File]) -> None:
    """Check that writing `output` changes none of `inputs`.

    Raises:
        DataError: If `output` is one of `inputs`.
    """
    for file in inputs:
        if output and is_same_file(file, output):
            name = file if isinstance(file, Path) else "standard input"
            raise DataError(f"{name}: is both an input and the output. Name another output file.")


def is_tag_output(path: Path) -> bool:
    """Return whether the file `path` is empty or was written by `spacy-wsd tag`."""
    with suppress(ValueError, KeyError, TypeError), path.open("rb") as file:
        if FileFormat.from_path(path) == FileFormat.DOCBIN and path.stat().st_size:
            return all(
                not len(doc) or ("._.", "sense_score", 0, None) in doc.user_data
                for doc in read_docs(path, Vocab())
            )
        first_line = file.readline().decode()
        if tuple(first_line.split()) == TABLE_HEADER:
            return True
        if first_line.startswith("<!DOCTYPE html>"):
            return "<title>Word senses</title>\n" in read_lines(path)
        file.seek(0)
        return all("score" in sense for line in file for sense in json.loads(line)[SPANS_KEY])
    return False
