"""Read users' text files, with errors that name the file and the line."""

import json
import re
from collections.abc import Iterable, Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any

from ..errors import DataError

MAX_LINE_LENGTH = 1_000_000
# Bytes that are not UTF-8, and the zero bytes of UTF-16 and binary files.
_INVALID_CHARACTER_PATTERN = re.compile("[\udc80-\udcff\0]")


def read_lines(path: Path) -> Iterator[str]:
    """Yield the lines of the UTF-8 file `path`, as `decode_lines` does.

    Raises:
        DataError: If the file cannot be opened, or `decode_lines` rejects it.
    """
    try:
        yield from decode_lines(path.open("rb"), path)
    except OSError as error:
        raise DataError(f"{path}: cannot be read ({error.strerror}).") from error


def decode_lines(file: IO[bytes], name: str | Path) -> Iterator[str]:
    """Yield the lines of `file` with normalized line endings, and then close it.

    Raises:
        DataError: If a line is too long or not UTF-8. The message begins with `name`.
    """
    with TextIOWrapper(file, "utf-8-sig", errors="surrogateescape") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH + 1), ""), 1):
            if len(line) > MAX_LINE_LENGTH:
                raise DataError(
                    f"{name}, line {number}: is over {MAX_LINE_LENGTH:,} characters long. Split it."
                )
            if _INVALID_CHARACTER_PATTERN.search(line):
                raise DataError(
                    f"{name}, line {number}: is not UTF-8 text. Save the file as UTF-8."
                )
            yield line


def parse_json_lines(
    lines: Iterable[str], name: str | Path
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the location ("`name`, line N") and the object of each non-empty line.

    Raises:
        DataError: If one of `lines` is not a JSON object.
    """
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        location = f"{name}, line {number}"
        try:
            record = json.loads(line)
            # JSON can escape a lone surrogate, which cannot be encoded.
            json.dumps(record, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", None) or getattr(error, "reason", error)
            raise DataError(
                f"{location}: is not valid JSON ({reason}). Write one object per line."
            ) from error
        if not isinstance(record, dict):
            raise DataError(f"{location}: is not a JSON object. Write one object per line.")
        yield location, record


def read_json_records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the location and value of each object in a JSON array, JSON object or JSON Lines file.

    Raises:
        DataError: If the file `path` cannot be read, or holds other values.
    """
    try:
        value = json.loads(path.read_bytes())
        json.dumps(value, ensure_ascii=False).encode()
    except (OSError, ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and error.doc.lstrip().startswith("["):
            raise DataError(
                f"{path}, line {error.lineno}: is not valid JSON ({error.msg})."
            ) from error
        yield from parse_json_lines(read_lines(path), path)
        return
    for number, record in enumerate(value if isinstance(value, list) else [value], 1):
        if not isinstance(record, dict):
            raise DataError(
                f"{path}, item {number}: expected an object, got {type(record).__name__}."
            )
        yield f"{path}, item {number}", record


def get_text_field(record: dict[str, Any], field: str, location: str) -> str:
    """Return `record[field]`.

    Raises:
        DataError: If the field is missing or not a string. The message begins with `location`.
    """
    if not isinstance(text := record.get(field), str):
        actual = type(text).__name__ if field in record else "no such field"
        raise DataError(f"{location}: expected a string in the field {field!r}, got {actual}.")
    return text
