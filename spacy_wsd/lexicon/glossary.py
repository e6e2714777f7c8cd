"""Read and validate a user's glossary, and a user's corrected sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import DataError
from ..storage.bundled_models import DATA_DIRECTORY
from ..storage.file_formats import FileFormat
from ..storage.tables import normalize_column_name, read_table
from ..storage.text_files import parse_json_lines, read_json_records, read_lines
from ..text.normalization import get_lookup_form
from .sense import Sense, parse_pos

MAX_ENTRIES = 200_000
MAX_TEXT_LENGTH = 10_000
MAX_LEMMA_LENGTH = 150
MODERN_GLOSSARY = "modern"
# Each field's names, as lower-case letters. Of several columns, the one named first is read.
_FIELD_NAMES = {
    "key": ("key", "sensekey"),
    "lemma": (
        "lemma",
        "term",
        "word",
        "headword",
        "phrase",
        "expression",
        "acronym",
        "abbreviation",
        "name",
    ),
    "pos": ("pos", "partofspeech", "wordclass"),
    "gloss": ("gloss", "definition", "meaning", "description", "explanation"),
    "aliases": ("aliases", "alias", "synonyms", "synonym", "alsoknownas", "aka"),
}
_REQUIRED_FIELDS = ("lemma", "gloss")
# Matches "Example(s)", "example.1" and "Usage example".
_EXAMPLES_PATTERN = re.compile(r"(usage|sample)?examples?(sentence|usage|use|text|phrase)?s?")
_SENTENCE_NAMES = ("sentence", "sentences", "example", "examples", "text")

type GlossarySource = Iterable[Mapping[str, Any]] | str | PathLike
type _Fields = Iterable[tuple[Any, Any]]


class GlossaryEntry(NamedTuple):
    """A glossary's sense and its origin."""

    location: str
    """The file and row, for error messages."""
    sense: Sense


def resolve_glossary(source: GlossarySource) -> GlossarySource:
    """Return `source` as a `Path` if it names a file or the bundled glossary, else unchanged."""
    if not isinstance(source, str | PathLike):
        return source
    return DATA_DIRECTORY / "modern.tsv" if str(source) == MODERN_GLOSSARY else Path(source)


def read_glossary(
    entries: GlossarySource, is_key_used: Callable[[str], bool]
) -> list[GlossaryEntry]:
    """Return the validated senses of `entries`, which are dicts or the path of a file.

    Raises:
        DataError: If an entry is invalid, or its key is repeated or `is_key_used`.
    """
    parsed: dict[str, GlossaryEntry] = {}
    key_counts: Counter[str] = Counter()
    for location, fields in _read_rows(
        entries, {name: _FIELD_NAMES[name] for name in _REQUIRED_FIELDS}
    ):
        if len(parsed) == MAX_ENTRIES:
            raise DataError(f"{location}: a glossary may have at most {MAX_ENTRIES:,} entries.")
        try:
            sense = _parse_sense(fields)
        except ValueError as error:
            raise DataError(f"{location}: {error}") from error
        key = sense.key
        while not key or (not sense.key and (key in parsed or is_key_used(key))):
            key_counts[stem := f"{sense.lemma.replace(' ', '_')}%glossary"] += 1
            key = stem if key_counts[stem] == 1 else f"{stem}:{key_counts[stem]}"
        if key in parsed or is_key_used(key):
            previous_location = parsed[key].location if key in parsed else "the pipeline"
            raise DataError(f"{location}: duplicate key {key!r}, already in {previous_location}.")
        parsed[key] = GlossaryEntry(location, replace(sense, key=key))
    if not parsed and isinstance(entries, str | PathLike):
        raise DataError(f"{entries}: has no entries.")
    return list(parsed.values())


def read_examples(path: Path) -> dict[str, list[str]]:
    """Return the sentences by sense key in a table or JSON file of `key` and `sentence`.

    Raises:
        DataError: If the file `path` is malformed, or a row lacks either field.
    """
    sentences_by_key: dict[str, list[str]] = defaultdict(list)
    for location, fields in _read_rows(
        path, {"key": _FIELD_NAMES["key"], "sentence": _SENTENCE_NAMES}
    ):
        try:
            values = _group_values(fields)
            key = _get_text(values, "key", _FIELD_NAMES["key"])
            sentences = _get_texts(values, lambda name: name in _SENTENCE_NAMES, r"[|\n]")
            if not (key and sentences):
                raise ValueError("expected a key and a sentence.")
        except ValueError as error:
            raise DataError(f"{location}: {error}") from error
        sentences_by_key[key] += sentences
    return sentences_by_key


def _read_rows(
    entries: GlossarySource, required_columns: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, _Fields]]:
    if not isinstance(entries, str | PathLike):
        for number, entry in enumerate([entries] if isinstance(entries, Mapping) else entries, 1):
            if not isinstance(entry, Mapping):
                raise DataError(f"row {number}: expected a dict, got {type(entry).__name__}.")
            yield f"row {number}", entry.items()
    elif (path := Path(entries)).suffix.lower() == ".json":
        yield from ((location, record.items()) for location, record in read_json_records(path))
    elif FileFormat.from_path(path) == FileFormat.JSONL:
        records = parse_json_lines(read_lines(path), path)
        yield from ((location, record.items()) for location, record in records)
    else:
        yield from read_table(path, required_columns)


def _parse_sense(fields: _Fields) -> Sense:
    """Return the sense, whose key is empty if the entry has none."""
    values = _group_values(fields)
    texts = {
        name: _get_text(values, name, _FIELD_NAMES[name])
        for name in ("key", "pos", *_REQUIRED_FIELDS)
    }
    if missing := [name for name in _REQUIRED_FIELDS if not texts[name]]:
        raise ValueError(f"missing {', '.join(missing)}.")
    lemma, gloss = texts["lemma"].replace("_", " "), texts["gloss"]
    aliases = _get_texts(values, _FIELD_NAMES["aliases"].__contains__, r"[|\n;,]")
    for spelling in (lemma, *aliases):
        if len(spelling) > MAX_LEMMA_LENGTH or not any(map(str.isalnum, get_lookup_form(spelling))):
            raise ValueError(
                f"the lemma needs a letter or digit, and at most {MAX_LEMMA_LENGTH} characters, "
                f"got {spelling[:MAX_LEMMA_LENGTH]!r}."
            )
    pos = (
        parse_pos(texts["pos"])
        if texts["pos"]
        else "VERB"
        if gloss.lower().startswith("to ")
        else "NOUN"
    )
    examples = _get_texts(values, _EXAMPLES_PATTERN.fullmatch, r"[|\n]")
    return Sense(texts["key"], lemma, pos, gloss, tuple(examples), tuple(aliases))


def _group_values(fields: _Fields) -> dict[str, list[Any]]:
    values = defaultdict(list)
    for heading, value in fields:
        # pandas fills empty cells with NaN, which differs from itself.
        if value is not None and value == value:
            values[normalize_column_name(str(heading))].append(value)
    return values


def _get_text(values: Mapping[str, list[Any]], field: str, names: Sequence[str]) -> str:
    value, *others = next((values[name] for name in names if name in values), [""])
    if others:
        raise ValueError(f"has two {field} columns.")
    return _parse_text(field, str(value) if field == "key" and type(value) is int else value)


def _get_texts(
    values: Mapping[str, list[Any]], is_selected: Callable[[str], Any], separator: str
) -> list[str]:
    texts = []
    for name in filter(is_selected, values):
        for value in values[name]:
            items = re.split(separator, value) if isinstance(value, str) else value
            texts += [
                _parse_text(name, item)
                for item in (items if isinstance(items, list | tuple) else [items])
            ]
    return list(filter(None, texts))


def _parse_text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"expected {name} to be a string, got {type(value).__name__}.")
    if len(value) > MAX_TEXT_LENGTH:
        raise ValueError(f"{name} is over {MAX_TEXT_LENGTH:,} characters long.")
    return " ".join(value.split())
