"""The format of a saved model: named files, and a manifest with a version and checksums."""

import json
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import srsly

from ..errors import ModelError

FORMAT_VERSION = 7
MANIFEST_FILE = "manifest.json"
SETTINGS_FILE = "settings.json"
INVENTORY_FILE = "inventory.npz"
TOKENIZER_FILE = "tokenizer.json"
CONTEXT_ENCODER_FILE = "reader.safetensors"
GRAPH_FILE = "reader.onnx"
SENSE_TABLE_FILE = "senses.safetensors"
GLOSS_MAP_FILE = "gloss_map.safetensors"
EXAMPLE_TERM_FILE = "example_term.safetensors"
SUBSTITUTION_FILE = "substitution.json"
CHOUBEY_HUANG_FILE = "paper.json"

type Files = dict[str, bytes]


class ModelType(StrEnum):
    """The implementation that loads a saved model."""

    ONNX = "onnx"
    PYTORCH = "pytorch"
    CHOUBEY_HUANG = "choubey_huang"
    SUBSTITUTION = "substitution"
    EXCLUDED = "excluded"


class SavedModel(NamedTuple):
    """A model's type, and its files by name, without the manifest."""

    model_type: ModelType
    files: Files


def add_manifest(model: SavedModel) -> Files:
    """Return the files of `model` and their manifest."""
    checksums = {name: zlib.crc32(content) for name, content in sorted(model.files.items())}
    manifest = {"format": FORMAT_VERSION, "model_type": model.model_type, "crc32": checksums}
    return model.files | {MANIFEST_FILE: f"{json.dumps(manifest, indent=2)}\n".encode()}


def read_with_manifest(
    read_file: Callable[[str], bytes], location: Path, names: Collection[str] = ()
) -> SavedModel:
    """Read a model's files and verify their checksums.

    Args:
        read_file: Returns the content of a file, given its name.
        location: The model's path, for error messages.
        names: The files to read. By default, all that the manifest lists.

    Raises:
        ModelError: If a file is missing or damaged, or the format is newer than this release.
    """
    with _wrap_load_errors(location / MANIFEST_FILE):
        manifest = json.loads(read_file(MANIFEST_FILE))
        version = int(manifest["format"])
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{location}: has format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade spacy-wsd."
        )
    with _wrap_load_errors(location / MANIFEST_FILE):
        checksums = dict(manifest["crc32"])
        model_type = ModelType(manifest["model_type"] if version >= 7 else _infer_type(checksums))
        if model_type != ModelType.EXCLUDED and INVENTORY_FILE not in checksums:
            raise ValueError("it lists no inventory")
    files = {}
    for name in names or checksums:
        with _wrap_load_errors(location / name):
            files[name] = read_file(name)
            if zlib.crc32(files[name]) != checksums[name]:
                raise ValueError("it is truncated or from another model")
    return SavedModel(model_type, files)


def serialize_model(model: SavedModel) -> bytes:
    """Return `model` as msgpack."""
    return srsly.msgpack_dumps(add_manifest(model))


def deserialize_model(data: bytes) -> SavedModel:
    """Return the model that `serialize_model` turned into `data`.

    Raises:
        ModelError: If `data` is damaged or of a newer format.
    """
    location = Path("<bytes>")
    with _wrap_load_errors(location):
        files = dict(srsly.msgpack_loads(data))
    return read_with_manifest(files.__getitem__, location)


def _infer_type(names: Collection[str]) -> ModelType:
    """Migrate a manifest of formats 1 to 6, which has no model type."""
    types = {
        CHOUBEY_HUANG_FILE: ModelType.CHOUBEY_HUANG,
        SUBSTITUTION_FILE: ModelType.SUBSTITUTION,
        GRAPH_FILE: ModelType.ONNX,
    }
    return next((types[name] for name in types if name in names), ModelType.PYTORCH)


@contextmanager
def _wrap_load_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise ModelError(
            f"{path}: cannot be loaded ({reason}). Reinstall the package that it "
            "came with, or save the model again."
        ) from error
