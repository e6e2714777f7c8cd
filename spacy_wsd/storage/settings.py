"""Save a component's settings, and detect a config.cfg that belongs to another model."""

import json
from pathlib import Path
from typing import Any

from spacy.util import load_config

from ..errors import ModelError
from .model_format import SETTINGS_FILE, Files


def dump_settings(cfg: dict[str, Any], directory: Path | None) -> Files:
    """Return the file that stores `cfg`, for a component that is being saved to `directory`.

    spaCy writes config.cfg before its components, so an interrupted save can pair a new config
    with an old model. The file therefore records the component's block of config.cfg too.
    """
    return {SETTINGS_FILE: json.dumps({"cfg": cfg, "config": _read_config(directory)}).encode()}


def load_settings(files: Files, cfg: dict[str, Any], directory: Path | None) -> dict[str, Any]:
    """Return the settings that a loaded component takes.

    Args:
        files: The saved model's files. Formats 1 to 6 store no settings.
        cfg: The component's current settings. A value that differs from config.cfg is an
            override of `spacy.load`, and is kept.
        directory: The directory of `files`, or None if they come from bytes.

    Raises:
        ModelError: If the pipeline's config.cfg is not the one that the model was saved with.
    """
    if SETTINGS_FILE not in files:
        return cfg
    saved, config = json.loads(files[SETTINGS_FILE]), _read_config(directory)
    if saved["config"] and config and config != saved["config"]:
        raise ModelError(
            f"{directory}: was saved with {saved['config']}, but config.cfg has {config}. Save "
            "the pipeline again, or restore config.cfg and pass `config` to `spacy.load`."
        )
    overrides = {name: value for name, value in cfg.items() if config.get(name, value) != value}
    return cfg | saved["cfg"] | overrides


def _read_config(directory: Path | None) -> dict[str, Any]:
    if directory is None or not (path := directory.parent / "config.cfg").is_file():
        return {}
    return load_config(path).get("components", {}).get(directory.name, {})
