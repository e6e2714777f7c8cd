"""Format the output of `spacy-wsd tag`."""

import json
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import IO, Any

from spacy.tokens import Doc, DocBin

from ..annotations.labels import SPANS_KEY
from ..annotations.records import RECORD_FIELDS, to_records
from ..annotations.visualization import read_page_template, render_article
from ..errors import require_extra
from .inputs import Record
from .output_files import check_output_suffix, format_rows
from .overwrite_checks import TABLE_HEADER
from .tagging import Tagged

INVENTORY_NAME = "WordNet 3.0"
_MIN_GLOSS_WIDTH = 30
# The columns of CSV and Parquet output, with their Arrow types.
_COLUMNS = {
    "document": "int64",
    **{name: "int64" if name in ("id", "start", "end") else "string" for name in RECORD_FIELDS},
    "score": "double",
    "source": "string",
    "offset": "int64",
    "chapter": "int64",
    "start_time": "string",
}


class OutputFormat(StrEnum):
    """The values of `--format`."""

    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"
    DOCBIN = "docbin"
    HTML = "html"


_FORMATS_BY_SUFFIX = {
    ".csv": OutputFormat.CSV,
    ".parquet": OutputFormat.PARQUET,
    ".spacy": OutputFormat.DOCBIN,
    ".html": OutputFormat.HTML,
    ".htm": OutputFormat.HTML,
}


def select_output_format(
    requested_format: OutputFormat | None, output: Path | None
) -> OutputFormat:
    """Return `requested_format`, or else the format for the file `output` or standard output.

    Raises:
        WsdError: If the suffix of `output` names another format, or Parquet lacks its extra.
    """
    suffix = output.suffix.lower() if output else ""
    if requested_format is None and output and suffix not in _FORMATS_BY_SUFFIX:
        check_output_suffix(
            output, (".jsonl", ".ndjson", *_FORMATS_BY_SUFFIX), " Or pass --format."
        )
    default = OutputFormat.TABLE if output is None and sys.stdout.isatty() else OutputFormat.JSONL
    output_format = requested_format or _FORMATS_BY_SUFFIX.get(suffix, default)
    if output_format == OutputFormat.PARQUET:
        require_extra("parquet", "pyarrow")
    return output_format


def encode_batch(tagged: Tagged, output_format: OutputFormat, alternative_count: int) -> Any:
    """Return the batch `tagged` in `output_format`, as a chunk for `write_chunks`.

    HTML shows up to `alternative_count` runners-up for a word.
    """
    match output_format:
        case OutputFormat.DOCBIN:
            return DocBin(store_user_data=True, docs=(doc for doc, _ in tagged)).to_bytes()
        case OutputFormat.PARQUET:
            return list(_generate_rows(tagged))
        case OutputFormat.CSV:
            text = format_rows(
                [row.get(name) for name in _COLUMNS] for row in _generate_rows(tagged)
            )
        case OutputFormat.HTML:
            text = "".join(render_article(doc, None, alternative_count) for doc, _ in tagged)
        case OutputFormat.TABLE:
            text = "".join(_format_table(doc) for doc, _ in tagged)
        case OutputFormat.JSONL:
            text = "".join(_format_json_line(doc, record) for doc, record in tagged)
    return text.encode(errors="backslashreplace")


def write_chunks(chunks: Iterable[Any], output_format: OutputFormat, file: IO[bytes]) -> None:
    """Write the `chunks` of `encode_batch` to `file`, as one file in `output_format`."""
    match output_format:
        case OutputFormat.PARQUET:
            _write_parquet(chunks, file)
            return
        case OutputFormat.DOCBIN:
            docbin = DocBin(store_user_data=True)
            for chunk in chunks:
                docbin.merge(DocBin(store_user_data=True).from_bytes(chunk))
            chunks = [docbin.to_bytes()]
        case OutputFormat.HTML:
            header, footer = read_page_template()
            chunks = chain([header.encode()], chunks, [footer.encode()])
        case OutputFormat.CSV:
            chunks = chain([format_rows([list(_COLUMNS)]).encode()], chunks)
    for chunk in chunks:
        file.write(chunk)
        file.flush()


def _write_parquet(chunks: Iterable[list[dict[str, Any]]], file: IO[bytes]) -> None:
    from pyarrow import Table, parquet, schema

    table_schema = schema(_COLUMNS.items(), metadata={"inventory": INVENTORY_NAME})
    with parquet.ParquetWriter(file, table_schema) as writer:
        for rows in filter(None, chunks):
            writer.write_table(Table.from_pylist(rows, table_schema))


def _get_rounded_records(doc: Doc) -> list[dict[str, Any]]:
    return [record | {"score": round(record["score"], 4)} for record in to_records(doc)]


def _generate_rows(tagged: Tagged) -> Iterator[dict[str, Any]]:
    for doc, record in tagged:
        yield from (record.origin | row for row in _get_rounded_records(doc))


def _format_json_line(doc: Doc, record: Record) -> str:
    fields = record.fields | {SPANS_KEY: _get_rounded_records(doc)}
    # An input record's own field of this name is kept.
    fields.setdefault("inventory", INVENTORY_NAME)
    return json.dumps(fields, ensure_ascii=False) + "\n"


def _format_table(doc: Doc) -> str:
    rows = [TABLE_HEADER]
    parts_by_id = defaultdict(list)
    for record in to_records(doc):
        parts_by_id[record["id"]].append(record)
    for parts in parts_by_id.values():
        word, record = " … ".join(part["text"] for part in parts), parts[0]
        word, key, gloss = map(_make_printable, (word, record["key"], record["gloss"]))
        rows.append((word, key, f"{record['score']:.2f}", gloss))
    word_width, key_width = (max(len(row[i]) for row in rows) for i in (0, 1))
    lines = []
    line_width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    for word, key, probability, gloss in rows:
        start = f"{word:{word_width}}  {key:{key_width}}  {probability}  "
        width = max(line_width - len(start), _MIN_GLOSS_WIDTH)
        lines.append(start + (gloss if len(gloss) <= width else gloss[: width - 1] + "…"))
    return "\n".join(lines) + "\n\n"


def _make_printable(text: str) -> str:
    """Return `text` on one line, without control characters that a terminal would interpret."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
