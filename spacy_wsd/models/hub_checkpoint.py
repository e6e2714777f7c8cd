"""Download and read a pretrained model from the Hugging Face Hub, without torch."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from ..errors import ModelError, require_extra

_WEIGHTS_FILE = "model.safetensors"
_PINNED_REVISIONS = {
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
}


def get_revision(name: str) -> str:
    """Return the pinned commit of the model `name`, or "main" if the workflows do not use it."""
    return _PINNED_REVISIONS.get(name, "main")


@dataclass(frozen=True)
class HubCheckpoint:
    """A model's files, by repository name and revision or by local directory.

    Every member raises `ModelError` if a file cannot be downloaded or read.
    """

    name: str
    revision: str

    @cached_property
    def config(self) -> dict[str, Any]:
        """The content of config.json."""
        return json.loads(self._fetch_file("config.json").read_bytes())

    def load_tokenizer(self) -> Tokenizer:
        """Return the model's tokenizer."""
        return Tokenizer.from_file(str(self._fetch_file("tokenizer.json")))

    def load_tensor(self, name: str) -> np.ndarray:
        """Return a tensor in float32, by its `name` in transformers."""
        try:
            with safe_open(self._weights_path, "numpy") as file:
                return file.get_tensor(self._stored_names[name]).astype(np.float32, copy=False)
        except (SafetensorError, KeyError) as error:
            raise ModelError(
                f"{self._weights_path}: cannot be loaded ({error}). Download it again."
            ) from error

    @cached_property
    def _weights_path(self) -> Path:
        return self._fetch_file(_WEIGHTS_FILE)

    @cached_property
    def _stored_names(self) -> dict[str, str]:
        with safe_open(self._weights_path, "numpy") as file:
            names = file.keys()
        prefix = f"{self.config['model_type']}."
        return {
            name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): name
            for name in names
        }

    def _fetch_file(self, filename: str) -> Path:
        if Path(self.name).is_dir():
            return Path(self.name, filename)
        require_extra("large", "huggingface_hub")
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.name, filename, revision=self.revision))
        # The library propagates its HTTP client's exceptions, which have no common base.
        except Exception as error:
            reason = str(error).partition("\n")[0]
            raise ModelError(
                f"{self.name}: cannot be downloaded ({reason}). With a "
                f"connection, run: hf download {self.name} config.json tokenizer.json "
                f"{_WEIGHTS_FILE} --revision {self.revision}"
            ) from error
