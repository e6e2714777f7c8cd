"""Read the chapters of an EPUB in reading order."""

import posixpath
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from ..errors import DataError
from .pages import Prose, extract_html

MAX_MEMBER_COUNT = 20_000
MAX_UNPACKED_BYTES = 100_000_000
"""The limit on a book's text files together. Images are not read."""
_ENCRYPTION_FILE = "META-INF/encryption.xml"
# An HTML parser reads XHTML's `<title/>` as an element that never ends.
_EMPTY_ELEMENT_PATTERN = re.compile(rb"<(?!br\b)([\w:]{1,30})(\s[^<>]{0,2000}?)?/>")


def read_epub(file: IO[bytes], name: str | Path) -> Iterator[Prose]:
    """Yield the prose of each chapter of the EPUB `file`.

    Raises:
        DataError: If the book is damaged, encrypted or too large. The message begins with `name`.
    """
    try:
        with ZipFile(file) as archive:
            if len(archive.infolist()) > MAX_MEMBER_COUNT:
                raise ValueError(f"it has over {MAX_MEMBER_COUNT:,} files")
            members = _list_chapter_files(archive)
            _check_size(archive, members)
            for member in members:
                xhtml = archive.read(member)
                yield extract_html(_EMPTY_ELEMENT_PATTERN.sub(rb"<\1\2></\1>", xhtml))
    except (
        BadZipFile,
        ParseError,
        KeyError,
        ValueError,
        RuntimeError,
        EOFError,
        zlib.error,
    ) as error:
        raise DataError(f"{name}: cannot be read as an EPUB ({error}).") from error


def _list_chapter_files(archive: ZipFile) -> list[str]:
    rootfile = _read_xml(archive, "META-INF/container.xml").find(".//{*}rootfile")
    if rootfile is None:
        raise ValueError("its container.xml names no package")
    package_path = rootfile.attrib["full-path"]
    package, directory = _read_xml(archive, package_path), posixpath.dirname(package_path)
    paths_by_id = {
        item.get("id"): posixpath.normpath(posixpath.join(directory, unquote(item.attrib["href"])))
        for item in package.iterfind(".//{*}item")
        if "html" in item.get("media-type", "")
    }
    ids = dict.fromkeys(item.get("idref") for item in package.iterfind(".//{*}itemref"))
    paths = [paths_by_id[id_] for id_ in ids if id_ in paths_by_id]
    if _ENCRYPTION_FILE in archive.namelist():
        references = _read_xml(archive, _ENCRYPTION_FILE).iterfind(".//{*}CipherReference")
        if {unquote(reference.get("URI", "")) for reference in references} & set(paths):
            raise ValueError("its text is encrypted with DRM")
    return paths


def _read_xml(archive: ZipFile, member: str) -> Any:
    _check_size(archive, [member])
    return fromstring(archive.read(member))


def _check_size(archive: ZipFile, members: Iterable[str]) -> None:
    if sum(archive.getinfo(member).file_size for member in members) > MAX_UNPACKED_BYTES:
        raise ValueError(f"its text unpacks to over {MAX_UNPACKED_BYTES:,} bytes")
