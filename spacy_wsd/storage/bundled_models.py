"""Resolve the `pretrained` setting: a bundled model's name, or a directory."""

from collections.abc import Collection
from pathlib import Path

from ..errors import ModelError
from .model_files import read_model_directory
from .model_format import INVENTORY_FILE, MANIFEST_FILE, SavedModel

DATA_DIRECTORY = Path(__file__).parent.parent / "data"
_BUNDLED = {name: DATA_DIRECTORY / name for name in ("small", "large")}
# The package holds one inventory for both models.
_ALIASES = {_BUNDLED["large"] / INVENTORY_FILE: _BUNDLED["small"] / INVENTORY_FILE}


def locate_model(pretrained: str | Path) -> Path:
    """Return the model directory of a bundled model, a saved component or a saved pipeline.

    Raises:
        ModelError: If `pretrained` is neither a bundled model's name nor a directory.
    """
    directory = _BUNDLED.get(str(pretrained), Path(pretrained))
    if not directory.is_dir():
        raise ModelError(
            f"No model {str(pretrained)!r}. Expected a bundled model ({', '.join(_BUNDLED)}) "
            "or the directory of a saved pipeline."
        )
    # A pipeline keeps each component in a subdirectory.
    manifests = sorted(directory.glob(f"[!.]*/{MANIFEST_FILE}"))
    return manifests[0].parent if manifests else directory


def read_model(pretrained: str | Path, names: Collection[str] = ()) -> SavedModel:
    """Return the model that `pretrained` names, with all its files or only `names`.

    Raises:
        ModelError: If the model is missing, damaged or of a newer format.
    """
    return read_model_directory(locate_model(pretrained), names, _ALIASES)
