"""Replace a file without exposing a partly written one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` only if the block succeeds.

    Raises:
        OSError: If the directory of `path` is not writable.
    """
    temporary_path = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with create_replacement(temporary_path, path):
            yield temporary_path
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


@contextmanager
def create_replacement(path: Path, original: Path) -> Iterator[None]:
    """Create `path` for the block to write, then flush it to disk.

    If `original` exists, `path` is private during the block and then gets its file mode.
    """
    has_original = original.exists()
    path.touch(0o600 if has_original else 0o666)
    yield
    with path.open("ab") as file:
        os.fsync(file.fileno())
    if has_original:
        shutil.copymode(original, path)
