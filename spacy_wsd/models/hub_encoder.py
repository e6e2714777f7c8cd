"""A pretrained encoder that a saved model references by name, with its LoRA weights."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from safetensors.numpy import load, save

from ..errors import ModelError
from ..storage.model_format import Files
from .hub_checkpoint import HubCheckpoint
from .quantization import WEIGHT_LIMIT, quantize_rows
from .tensor_names import map_hub_modules, to_module_name, to_stored_name
from .windows import WINDOW_SIZE

HUB_ENCODER_FILE = "encoder.json"
LORA_FILE = "updates.safetensors"
_INPUT_MEANS_FILE = "centres.safetensors"
HUB_ENCODER_FILES = (HUB_ENCODER_FILE, LORA_FILE, _INPUT_MEANS_FILE)
BACKBONE_PREFIX = "encoder.backbone."
"""The prefix of the downloaded tensors among a context encoder's."""
# The supported model types. RoBERTa reserves its first two positions for padding.
_FIRST_POSITION = {"bert": 0, "roberta": 2}


class LoraWeights(NamedTuple):
    """The LoRA update `scale * up @ down` of one weight matrix."""

    up: np.ndarray
    """int8, of shape (output_width, rank)."""
    down: np.ndarray
    """int8, of shape (rank, input_width)."""
    scale: np.ndarray

    @classmethod
    def from_floats(cls, up: np.ndarray, down: np.ndarray) -> Self:
        """Quantize the factors `up` and `down`, each with one scale."""
        (up_values, up_scale), (down_values, down_scale) = (
            quantize_rows(factor.reshape(1, -1)) for factor in (up, down)
        )
        scale = up_scale * down_scale
        return cls(up_values.reshape(up.shape), down_values.reshape(down.shape), scale)

    def compute_delta(self) -> np.ndarray:
        """Return the float32 update, of shape (output_width, input_width)."""
        # These sums of small integers are exact, in whatever order BLAS adds them.
        return self.scale * (self.up.astype(np.float32) @ self.down)


@dataclass(frozen=True)
class HubEncoder(HubCheckpoint):
    """A BERT or RoBERTa whose output is the mean of layers `first_layer` to `last_layer`.

    Attributes:
        input_means: By module path, the mean input of a linear layer, which is subtracted
            before quantization. Otherwise a few outlier dimensions would use the int8 range.
        lora_weights: By module path, an update that acts on the input less its mean.
    """

    first_layer: int
    last_layer: int
    input_means: Mapping[str, np.ndarray] = field(default_factory=dict)
    lora_weights: Mapping[str, LoraWeights] = field(default_factory=dict)

    @classmethod
    def from_files(cls, files: Files) -> Self:
        """Return the encoder that a saved model's `files` reference."""
        means, factors = (
            {to_module_name(name): array for name, array in load(files.get(file, save({}))).items()}
            for file in (_INPUT_MEANS_FILE, LORA_FILE)
        )
        lora_weights = {
            module: LoraWeights(*(factors[f"{module}.{part}"] for part in LoraWeights._fields))
            for module in {name.rpartition(".")[0] for name in factors}
        }
        settings = json.loads(files[HUB_ENCODER_FILE])
        return cls(**settings, input_means=means, lora_weights=lora_weights)

    def to_files(self) -> Files:
        """Return the files that `from_files` reads."""
        names = ("name", "revision", "first_layer", "last_layer")
        factors = {
            to_stored_name(f"{module}.{part}"): array
            for module, weights in self.lora_weights.items()
            for part, array in weights._asdict().items()
        }
        return ({LORA_FILE: save(factors)} if factors else {}) | {
            HUB_ENCODER_FILE: json.dumps({name: getattr(self, name) for name in names}).encode(),
            _INPUT_MEANS_FILE: save({to_stored_name(n): a for n, a in self.input_means.items()}),
        }

    def load_float_arrays(self) -> Iterator[tuple[str, np.ndarray]]:
        """Yield the backbone's tensors by module path, with the LoRA updates merged.

        Raises:
            ModelError: If the model is not a BERT or RoBERTa, or cannot be read.
        """
        model_type = self.config.get("model_type", "")
        if model_type not in _FIRST_POSITION:
            raise ModelError(f"{self.name}: expected a BERT or RoBERTa model, got {model_type!r}.")
        positions = self.load_tensor("embeddings.position_embeddings.weight")
        positions = positions[_FIRST_POSITION[model_type] :][:WINDOW_SIZE]
        token_types = self.load_tensor("embeddings.token_type_embeddings.weight")
        yield "positions", positions + token_types[0]
        yield "pieces", self.load_tensor("embeddings.word_embeddings.weight")
        for module, hub_modules in map_hub_modules(model_type, self.last_layer).items():
            weight, bias = (
                np.concatenate([self.load_tensor(f"{name}.{parameter}") for name in hub_modules])
                for parameter in ("weight", "bias")
            )
            if module in self.lora_weights:
                weight += (delta := self.lora_weights[module].compute_delta())
                if module in self.input_means:
                    bias -= _multiply_vector(delta, self.input_means[module])
            yield f"{module}.weight", weight
            yield f"{module}.bias", bias

    def load_int8_arrays(self) -> dict[str, np.ndarray]:
        """Return `load_float_arrays` with int8 weight matrices, by their names in a graph."""
        arrays: dict[str, np.ndarray] = {}
        for name, array in self.load_float_arrays():
            module = name.rpartition(".")[0]
            if module and array.ndim == 2:
                rows, arrays[f"{name}_scales"] = quantize_rows(array, WEIGHT_LIMIT)
                arrays[f"{name}_columns"] = rows.T.copy()
                if module in self.input_means:
                    arrays[f"{module}.input_mean"] = self.input_means[module]
                    arrays[f"{module}.bias"] = _multiply_vector(array, self.input_means[module])
            else:
                arrays[name] = array + arrays[name] if name in arrays else array
        return {to_stored_name(name): array for name, array in arrays.items()}


def _multiply_vector(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    # Not BLAS, whose sums depend on the thread count.
    return np.einsum("ij,j", matrix, vector)
