"""Read a user's annotations, and report every label that cannot be used."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations.labels import COMPLETE_KEY, SPANS_KEY
from ..errors import DataError
from ..lexicon.lexicon import Lexicon
from ..storage.file_formats import FileFormat
from ..storage.text_files import get_text_field, parse_json_lines, read_lines
from . import raganato
from .docbins import read_docs

_MAX_LISTED_LOCATIONS = 5


class AnnotationReader:
    """Tokenizes with `nlp`, and drops the labels that are misaligned or not in `lexicon`."""

    def __init__(self, nlp: Language, lexicon: Lexicon) -> None:
        self.nlp = nlp
        self.lexicon = lexicon
        self.label_count = 0
        self.dropped: dict[str, list[str]] = defaultdict(list)
        """The labels left out for each reason, each with its location."""

    def read_docs(self, path: Path) -> Iterator[Doc]:
        """Yield the labelled Docs of the DocBin, JSON Lines or Raganato XML file `path`.

        Raises:
            DataError: If the file is missing or malformed.
        """
        for location, doc in self._read_located_docs(path):
            spans = []
            for span in doc.spans.get(SPANS_KEY, ()):
                if self.lexicon.find_sense_id(span.label_) is None:
                    self.dropped["unknown keys"].append(f"{location}: {span.label_}")
                else:
                    spans.append(span)
            doc.spans[SPANS_KEY] = spans
            self.label_count += len(spans)
            if spans or doc.spans.get(COMPLETE_KEY):
                yield doc

    def format_summary(self) -> str:
        """Return the counts of kept and dropped labels, with examples of the dropped."""
        lines = [f"Kept {self.label_count:,} labels."]
        for reason, locations in self.dropped.items():
            lines.append(f"Left out {len(locations):,} {reason}, such as:")
            lines += [f"  {location}" for location in locations[:_MAX_LISTED_LOCATIONS]]
        return "\n".join(lines)

    def _read_located_docs(self, path: Path) -> Iterator[tuple[str, Doc]]:
        match FileFormat.from_path(path):
            case FileFormat.RAGANATO:
                docs = iter(raganato.read_file(self.nlp, path, with_gold=True))
            case file_format if file_format == FileFormat.DOCBIN or path.is_dir():
                docs = read_docs(path, self.nlp.vocab)
            case _:
                for location, record in parse_json_lines(read_lines(path), path):
                    yield location, self._parse_record(record, location)
                return
        for number, doc in enumerate(docs, 1):
            yield f"{path}, document {number}", doc

    def _parse_record(self, record: dict[str, Any], location: str) -> Doc:
        doc = self.nlp.make_doc(get_text_field(record, "text", location))
        spans: list[Span] = []
        for start, end, key, id_ in _parse_labels(record, location):
            span = (
                doc.char_span(start, end, key, span_id=id_)
                if 0 <= start < end <= len(record["text"])
                else None
            )
            if span is None:
                self.dropped["misaligned spans"].append(f"{location}: characters {start} to {end}")
            else:
                spans.append(span)
        doc.spans[SPANS_KEY] = [span for span in spans if span.label_]
        doc.spans[COMPLETE_KEY] = [span for span in spans if not span.label_]
        return doc


def _parse_labels(record: dict[str, Any], location: str) -> list[tuple[int, int, str, str | int]]:
    """Parse spans as `spacy-wsd tag` or annotation tools write them. A null key becomes ""."""
    try:
        return [
            (
                int(span["start"]),
                int(span["end"]),
                str(span["key" if "key" in span else "label"] or "").strip(),
                str(span["id"]) if "id" in span else 0,
            )
            for span in record.get(SPANS_KEY, record.get("spans")) or ()
        ]
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise DataError(f"{location}: each span needs a start, an end and a key.") from error
