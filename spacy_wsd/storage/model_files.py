"""Read and write a model directory, so that a crash leaves the old or the new model.

A new model is written to a staging directory. Renaming that to `_PENDING_DIRECTORY` commits
it: readers prefer the files in there until they have been moved into the model directory.
"""

import json
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from .atomic_write import create_replacement
from .model_format import MANIFEST_FILE, SavedModel, add_manifest, read_with_manifest

_STAGING_DIRECTORY = ".staging"
_PENDING_DIRECTORY = ".pending"


def read_model_directory(
    directory: Path, names: Collection[str] = (), aliases: Mapping[Path, Path] | None = None
) -> SavedModel:
    """Read and verify the model in `directory`.

    Args:
        directory: The directory that holds the manifest.
        names: The files to read. By default, all.
        aliases: The actual paths of files that are stored elsewhere.

    Raises:
        ModelError: If a file is missing or damaged, or the format is newer than this release.
    """

    def read_file(name: str) -> bytes:
        # Only the last path component counts, so a manifest cannot point outside.
        path = directory / Path(name).name
        pending_path = directory / _PENDING_DIRECTORY / path.name
        if pending_path.exists():
            return pending_path.read_bytes()
        return (aliases or {}).get(path, path).read_bytes()

    return read_with_manifest(read_file, directory, names)


def write_model_directory(directory: Path, model: SavedModel) -> None:
    """Replace the model in `directory` with `model`. Unrelated files are kept.

    Raises:
        OSError: If a file cannot be written. The previous model is then unchanged.
    """
    directory.mkdir(parents=True, exist_ok=True)
    _apply_pending_files(directory)
    staging_directory = directory / _STAGING_DIRECTORY
    shutil.rmtree(staging_directory, ignore_errors=True)
    try:
        staging_directory.mkdir()
        for name, content in add_manifest(model).items():
            with create_replacement(staging_directory / name, directory / name):
                (staging_directory / name).write_bytes(content)
        staging_directory.rename(directory / _PENDING_DIRECTORY)
    finally:
        shutil.rmtree(staging_directory, ignore_errors=True)
    _apply_pending_files(directory)


def _apply_pending_files(directory: Path) -> None:
    pending_directory = directory / _PENDING_DIRECTORY
    if (pending_directory / MANIFEST_FILE).exists():
        new_names = _list_model_files(pending_directory)
        # The previous model's glossary must not be distributed with this one.
        for name in _list_model_files(directory) - new_names:
            (directory / name).unlink(missing_ok=True)
        for name in [*new_names, MANIFEST_FILE]:
            if (pending_directory / name).exists():
                (pending_directory / name).replace(directory / name)
    shutil.rmtree(pending_directory, ignore_errors=True)


def _list_model_files(directory: Path) -> set[str]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        manifest = json.loads((directory / MANIFEST_FILE).read_bytes())
        return {Path(name).name for name in manifest["crc32"]}
    return set()
