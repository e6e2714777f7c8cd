"""Resolve and read the inputs of `spacy-wsd tag` and `spacy-wsd vocab`."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import IO, Any, NamedTuple

from spacy.vocab import Vocab

from ..corpora.docbins import read_docs
from ..documents.epub import read_epub
from ..documents.pages import extract_html, extract_markdown
from ..documents.subtitles import read_cues
from ..errors import DataError
from ..storage.file_formats import FileFormat
from ..storage.text_files import MAX_LINE_LENGTH, decode_lines, get_text_field, parse_json_lines
from .overwrite_checks import File, is_same_file, is_tag_output

STANDARD_INPUT = "-"
MAX_PAGE_BYTES = 100_000_000
# A long text is split at the first empty line after this many characters, so that it streams.
_PART_LENGTH = 100_000
# An argument with more words is a text, even if it ends like a file name.
_MAX_FILE_NAME_WORD_COUNT = 2


class Source(NamedTuple):
    """A file, a literal text or `STANDARD_INPUT`, and its format."""

    value: str | Path
    file_format: FileFormat

    @property
    def name(self) -> str:
        """The source as records and error messages name it."""
        if isinstance(self.value, Path):
            return str(self.value)
        return "standard input" if self.value == STANDARD_INPUT else "argument"


class Record(NamedTuple):
    """One document to tag."""

    text: str | bytes | None
    """A text, a serialized Doc, or None for JSON's null."""
    fields: dict[str, Any]
    """The fields that JSON Lines output keeps."""
    origin: dict[str, Any]
    """Its source, and its offset, chapter or cue times there."""


def resolve_sources(
    arguments: Iterable[str], requested_format: FileFormat | None, output: File
) -> Iterator[Source]:
    """Yield each of `arguments` as a text, or as the files that it names.

    The format is `requested_format`, or else the one that a file's name implies. A previous
    `output` inside an input directory is skipped.

    Raises:
        DataError: If an argument looks like a path that does not exist.
    """
    for argument in arguments:
        # These calls treat an overlong name as a missing file.
        if os.path.exists(argument):  # noqa: PTH110
            path = Path(argument)
            for file in _list_input_files(path, output) if path.is_dir() else [path]:
                yield Source(
                    file, requested_format or FileFormat.from_path(file) or FileFormat.TEXT
                )
        elif _is_path_like(argument):
            raise DataError(
                f"{argument}: no such file or directory. To tag it as text, pipe it in."
            )
        else:
            yield Source(argument, requested_format or FileFormat.TEXT)


def read_records(source: Source, field: str) -> Iterator[Record]:
    """Yield the records of `source`. `field` names the text of a JSON object.

    Raises:
        DataError: If `source` is malformed or exceeds a limit.
    """
    name = source.name
    origin = {"source": name}
    match source.file_format:
        case FileFormat.DOCBIN:
            for doc in read_docs(Path(source.value), Vocab()):
                yield Record(doc.to_bytes(), origin | {"text": doc.text}, origin)
        case FileFormat.JSONL:
            for location, fields in parse_json_lines(_read_source_lines(source), name):
                is_null = fields.get(field, "") is None
                yield Record(
                    None if is_null else get_text_field(fields, field, location), fields, origin
                )
        case FileFormat.SRT | FileFormat.VTT:
            for text, start, end in read_cues(_read_source_lines(source), source.file_format, name):
                yield _create_record(text, origin | {"start_time": start, "end_time": end})
        case FileFormat.EPUB:
            with _open_source(source) as file:
                archive = file if file.seekable() else BytesIO(file.read())
                chapters = (chapter for chapter in read_epub(archive, name) if chapter.text)
                for number, (text, title) in enumerate(chapters, 1):
                    yield from _split_prose(text, origin | {"chapter": number, "title": title})
        case FileFormat.HTML:
            yield from _split_prose(extract_html(_read_page(source)).text, origin)
        case FileFormat.MARKDOWN:
            markdown = "".join(decode_lines(BytesIO(_read_page(source)), name))
            yield from _split_prose(extract_markdown(markdown).text, origin)
        case FileFormat.TEXT:
            yield from _split_lines(_read_source_lines(source), origin)
        case _:
            raise DataError(
                f"{name}: expected text, got a file in the {source.file_format} format."
            )


def _open_source(source: Source) -> IO[bytes]:
    if isinstance(source.value, Path):
        return source.value.open("rb")
    return (
        sys.stdin.buffer if source.value == STANDARD_INPUT else BytesIO(os.fsencode(source.value))
    )


def _read_source_lines(source: Source) -> Iterator[str]:
    return decode_lines(_open_source(source), source.name)


def _read_page(source: Source) -> bytes:
    with _open_source(source) as file:
        if len(content := file.read(MAX_PAGE_BYTES + 1)) > MAX_PAGE_BYTES:
            raise DataError(f"{source.name}: is over {MAX_PAGE_BYTES:,} bytes long. Split it.")
    return content


def _is_path_like(argument: str) -> bool:
    words, path = argument.split(), Path(argument)
    if not words or "://" in argument:
        return False
    if len(words) == 1:
        return os.sep in argument or path.suffix[1:].isalnum()
    is_name = len(words) <= _MAX_FILE_NAME_WORD_COUNT or os.sep in words[0]
    return is_name and FileFormat.from_path(path) is not None


def _list_input_files(directory: Path, output: File) -> list[Path]:
    files = [
        path
        for path in sorted(directory.rglob("*"))
        if FileFormat.from_path(path) not in (None, FileFormat.RAGANATO)
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(directory).parts)
        and not (is_same_file(path, output) and is_tag_output(path))
    ]
    if not files:
        raise DataError(f"{directory}: has no file with a known suffix, such as .txt or .html.")
    return files


def _split_prose(text: str, origin: dict[str, Any]) -> Iterator[Record]:
    # An extracted paragraph has no line limit, so a very long one is split at a space.
    pattern = (
        rf"[^\n]{{0,{_PART_LENGTH}}}(?:\n|\Z)|[^\n]{{1,{_PART_LENGTH}}} |.{{1,{_PART_LENGTH}}}"
    )
    return _split_lines(re.findall(pattern, text), origin)


def _split_lines(lines: Iterable[str], origin: dict[str, Any]) -> Iterator[Record]:
    part: list[str] = []
    offset = length = 0
    for line in lines:
        at_paragraph = length > _PART_LENGTH and part[-1].isspace()
        if line and (
            at_paragraph or length > 2 * _PART_LENGTH or length + len(line) > MAX_LINE_LENGTH
        ):
            yield _create_record("".join(part), origin | {"offset": offset})
            part, offset, length = [], offset + length, 0
        part.append(line)
        length += len(line)
    yield _create_record("".join(part), origin | {"offset": offset})


def _create_record(text: str, origin: dict[str, Any]) -> Record:
    return Record(text, origin | {"text": text}, origin)
