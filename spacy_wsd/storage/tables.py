"""Read a delimited table as spreadsheets and people save it."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..errors import DataError
from .text_files import read_lines

_DELIMITERS = ",;\t|"
_MAX_TITLE_LINE_COUNT = 50


def read_table(
    path: Path, required_columns: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Yield the location and the (normalized column name, cell) pairs of each non-empty row.

    Args:
        path: A UTF-8 file. Its delimiter, and any title lines, are detected.
        required_columns: The normalized names that each required column may have.

    Raises:
        DataError: If the header is missing, or a row is malformed.
    """
    lines = list(read_lines(path))
    delimiter, index, header = _find_header(path, lines, required_columns)
    row_number = index
    while index < len(lines):
        row_number += 1
        location = f"{path}, row {row_number}"
        try:
            cells, line_count = _parse_row(lines, index, delimiter)
        except csv.Error as error:
            if delimiter != "\t":
                raise DataError(
                    f"{location}: is not valid CSV ({error}). Check its quotes."
                ) from error
            # Most programs write TSV without quoting, so the quotation mark is text.
            cells, line_count = lines[index].removesuffix("\n").split(delimiter), 1
        index += line_count
        if any(cell.strip() for cell in cells[len(header) :]):
            raise DataError(
                f"{location}: has more cells than the header. Quote text with {delimiter!r}."
            )
        if any(map(str.strip, cells)) and list(map(normalize_column_name, cells)) != header:
            yield location, list(zip(header, cells, strict=False))


def normalize_column_name(name: str) -> str:
    """Return the letters of `name` in lower case."""
    return "".join(filter(str.isalpha, name.lower()))


def _parse_row(lines: list[str], start: int, delimiter: str) -> tuple[list[str], int]:
    """Return the cells of the row at the line `start`, and its line count."""
    remaining = (lines[i] for i in range(start, len(lines)))
    reader = csv.reader(remaining, delimiter=delimiter, skipinitialspace=True, strict=True)
    cells = next(reader)
    if reader.line_num > 1:
        # An unescaped quotation mark can join rows. The lines then each begin like a row, and
        # have at least as many cells as the first has before the quotation mark. A cell
        # with a line break differs: its closing mark comes in an earlier column.
        first, *others = filter(str.strip, lines[start : start + reader.line_num])
        quote_column = first.partition('"')[0].count(delimiter)
        min_width = max(quote_column + 1, 2)
        rows = [line.split(delimiter) for line in others]
        if (
            rows
            and '"' not in "".join(rows[-1][:quote_column])
            and all(
                len(row) >= min_width and all(any(map(str.isalnum, c)) for c in row[:min_width])
                for row in rows
            )
        ):
            raise csv.Error("a quoted cell extends over the following rows")
    return cells, reader.line_num


def _find_header(
    path: Path, lines: list[str], required_columns: Mapping[str, Sequence[str]]
) -> tuple[str, int, list[str]]:
    """Return the delimiter, and the line number and column names of the header."""

    def list_missing(header: list[str]) -> list[str]:
        return [
            column for column, names in required_columns.items() if set(names).isdisjoint(header)
        ]

    headers = [
        (delimiter, number, list(map(normalize_column_name, line.split(delimiter))))
        for number, line in enumerate(lines[:_MAX_TITLE_LINE_COUNT], 1)
        for delimiter in _DELIMITERS
    ]
    best = min(headers, key=lambda item: len(list_missing(item[2])), default=(",", 1, []))
    if missing := list_missing(best[2]):
        accepted = "; ".join(
            f"{column} may be {', '.join(required_columns[column])}" for column in missing
        )
        raise DataError(f"{path}, row {best[1]}: missing column {', '.join(missing)} ({accepted}).")
    return best
