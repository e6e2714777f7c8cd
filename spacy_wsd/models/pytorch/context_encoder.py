"""The context side of the bi-encoder: from a window to an embedding of each target."""

from collections.abc import Sequence
from typing import Self

import torch
from safetensors.numpy import load, save
from torch import Tensor, nn
from torch.nn import functional

from ...lexicon.candidates import CANDIDATE_TYPE_COUNT
from ...storage.model_format import CONTEXT_ENCODER_FILE, Files
from ..hub_encoder import BACKBONE_PREFIX, HUB_ENCODER_FILE, HubEncoder
from ..tensor_names import to_module_name, to_stored_name
from .int8_layers import dequantize_arrays
from .pretrained_encoder import FrozenEncoder
from .transformer import TransformerEncoder, WindowTensors

_ENCODER_PREFIX = "encoder."


class ContextEncoder(nn.Module):
    """An encoder, and a head that outputs the columns of a `TargetEmbedding`."""

    def __init__(
        self, encoder: TransformerEncoder | FrozenEncoder, width: int, hidden_width: int
    ) -> None:
        """Add a head with `hidden_width` hidden units, for sense vectors of `width` dimensions."""
        super().__init__()
        self.encoder = encoder
        self.width = width
        self.dropout = nn.Dropout(0.0)
        self.example = nn.Linear(encoder.width, width)
        self.hidden = nn.Linear(encoder.width, hidden_width)
        self.output = nn.Linear(hidden_width, width + CANDIDATE_TYPE_COUNT)

    @classmethod
    def from_files(cls, files: Files) -> Self:
        """Load the float or int8 weights in a saved model's `files`."""
        arrays = load(files[CONTEXT_ENCODER_FILE])
        tensors = dequantize_arrays({to_module_name(name): a for name, a in arrays.items()})
        encoder: TransformerEncoder | FrozenEncoder
        if HUB_ENCODER_FILE in files:
            encoder = FrozenEncoder(HubEncoder.from_files(files))
            tensors |= encoder.backbone.state_dict(prefix=BACKBONE_PREFIX)
        else:
            encoder = TransformerEncoder(
                {
                    name.removeprefix(_ENCODER_PREFIX): tensor
                    for name, tensor in tensors.items()
                    if name.startswith(_ENCODER_PREFIX)
                }
            )
        instance = cls(encoder, len(tensors["example.bias"]), len(tensors["hidden.bias"]))
        instance.load_state_dict(tensors)
        return instance

    def to_files(self) -> Files:
        """Return the weights as files. A downloaded encoder is stored by name only."""
        arrays = {
            to_stored_name(name): tensor.contiguous().numpy(force=True)
            for name, tensor in self.state_dict().items()
            if not name.startswith(BACKBONE_PREFIX)
        }
        files = {CONTEXT_ENCODER_FILE: save(arrays)}
        if isinstance(self.encoder, FrozenEncoder):
            files |= self.encoder.source.to_files()
        return files

    def forward(self, windows: Sequence[WindowTensors]) -> tuple[Tensor, Tensor]:
        """Encode the targets of `windows`.

        Returns:
            Their embeddings, of shape (target_count, embedding_width), and the encoder's
            states, of shape (target_count, encoder_width).
        """
        states = self.encoder(windows)
        inputs = self.dropout(states)
        example = self.example(inputs)
        output = self.output(functional.gelu(self.hidden(inputs)))
        vectors, type_logits = output[:, : self.width] + example, output[:, self.width :]
        return torch.cat([vectors, type_logits, example, functional.normalize(states)], 1), states
