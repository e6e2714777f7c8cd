"""Read the files of a downloaded resource, and verify their content."""

import hashlib
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from ..errors import DataError

# Four times the largest real asset, so that a zip bomb cannot fill the memory.
MAX_UNPACKED_BYTES = 200_000_000


@dataclass(frozen=True)
class Asset:
    """A resource, identified by its content because mirrors repack archives."""

    name: str
    patterns: tuple[str, ...]
    sha256: str

    def read_files(self, path: Path) -> dict[str, bytes]:
        """Return the matching files of the zip archive or directory `path`, by file name.

        Raises:
            DataError: If `path` cannot be read, or its content has another hash.
        """
        fix = (
            "Delete it if it exists and run `spacy project assets --extra`, or point the "
            f"`{self.name}` variable of project.yml at a valid copy."
        )
        try:
            files = (
                self._read_directory(path)
                if path.is_dir()
                else dict(read_archive(path, self.matches_patterns))
            )
        except (OSError, BadZipFile, EOFError, zlib.error) as error:
            raise DataError(f"{path}: cannot be read ({error}). {fix}") from error
        files = dict(sorted(files.items()))
        if compute_content_hash(files) != self.sha256:
            raise DataError(f"{path}: is not the expected {self.name} data. {fix}")
        return files

    def matches_patterns(self, path: Path) -> bool:
        """Return whether `path` is a file of this resource."""
        is_hidden = path.name.startswith(".")
        return not is_hidden and any(map(path.match, self.patterns))

    def _read_directory(self, directory: Path) -> dict[str, bytes]:
        paths = filter(self.matches_patterns, directory.resolve().rglob("*"))
        return {path.name: path.read_bytes() for path in paths}


def read_archive(path: Path, is_selected: Callable[[Path], bool]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each file in the zip archive `path` that `is_selected`.

    Raises:
        BadZipFile: If the archive is damaged, or those files exceed `MAX_UNPACKED_BYTES`.
    """
    with ZipFile(path) as archive:
        members = [m for m in archive.infolist() if is_selected(Path(m.filename))]
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise BadZipFile(f"it unpacks to over {MAX_UNPACKED_BYTES:,} bytes")
        for member in members:
            yield Path(member.filename).name, archive.read(member)


def compute_content_hash(files: dict[str, bytes]) -> str:
    """Return the SHA-256 of the names and contents of `files`, with normalized line endings."""
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        digest.update(name.encode() + b"\0" + content.replace(b"\r\n", b"\n"))
    return digest.hexdigest()
