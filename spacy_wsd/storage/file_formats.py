"""Identify an input file's format by its suffix."""

from enum import StrEnum
from pathlib import Path


class FileFormat(StrEnum):
    """The formats of the texts and annotations that the commands read."""

    TEXT = "text"
    MARKDOWN = "markdown"
    HTML = "html"
    EPUB = "epub"
    SRT = "srt"
    VTT = "vtt"
    JSONL = "jsonl"
    DOCBIN = "docbin"
    RAGANATO = "raganato"

    @classmethod
    def from_path(cls, path: Path) -> FileFormat | None:
        """Return the format that the suffix of `path` names, in any letter case, or None."""
        return _FORMATS_BY_SUFFIX.get(path.suffix.lower())


_FORMATS_BY_SUFFIX = {
    ".txt": FileFormat.TEXT,
    **dict.fromkeys((".md", ".markdown"), FileFormat.MARKDOWN),
    **dict.fromkeys((".html", ".htm", ".xhtml"), FileFormat.HTML),
    ".epub": FileFormat.EPUB,
    ".srt": FileFormat.SRT,
    ".vtt": FileFormat.VTT,
    ".jsonl": FileFormat.JSONL,
    ".ndjson": FileFormat.JSONL,
    ".spacy": FileFormat.DOCBIN,
    ".xml": FileFormat.RAGANATO,
}
