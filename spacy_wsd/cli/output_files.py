"""Open a command's output file, and write delimited rows."""

import csv
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from typing import IO, Any

from ..errors import WsdError
from ..storage.atomic_write import write_atomically

# The suffixes of well-known formats. Any other suffix gets a command's default format.
_FORMAT_SUFFIXES = frozenset(
    ".apkg .arrow .bz2 .conll .conllu .csv .db .doc .docx .duckdb .epub .feather .gz .htm .html "
    ".json .jsonl .md .ndjson .ods .odt .orc .parquet .pdf .pickle .pkl .rtf .spacy .sqlite .srt "
    ".tsv .vtt .xls .xlsx .xml .xz .yaml .yml .zip .zst".split()
)
_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def check_output_suffix(output: Path, suffixes: Sequence[str], hint: str = "") -> None:
    """Check that the suffix of `output` is one of `suffixes`, or names no format.

    Raises:
        WsdError: If it names another format. `hint` ends the message.
    """
    if output.suffix.lower() in _FORMAT_SUFFIXES.difference(suffixes):
        raise WsdError(
            f"{output}: cannot write {output.suffix} files. Expected {', '.join(suffixes)}.{hint}"
        )


@contextmanager
def open_output(output: Path | None) -> Iterator[IO[bytes]]:
    """Yield the file `output`, which is replaced atomically, or standard output for None."""
    if output is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif output.exists() and not output.is_file():
        # A device or a named pipe cannot be replaced.
        with output.open("wb") as file:
            yield file
    elif not output.resolve().parent.is_dir():
        raise WsdError(f"{output}: its directory does not exist.")
    else:
        with (
            write_atomically(output.resolve()) as temporary_path,
            temporary_path.open("wb") as file,
        ):
            yield file


def format_rows(rows: Iterable[Iterable[Any]], delimiter: str = ",") -> str:
    """Return `rows` as CSV with `delimiter`. An apostrophe keeps a formula-like cell as text.

    >>> format_rows([["=1+1", -1, None]])
    "'=1+1,-1,\\n"
    """
    buffer = StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator="\n").writerows(
        [
            f"'{cell}" if type(cell) is str and cell.startswith(_FORMULA_PREFIXES) else cell
            for cell in row
        ]
        for row in rows
    )
    return buffer.getvalue()
