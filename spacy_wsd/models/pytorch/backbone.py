"""The layers of a downloaded encoder, whose pretrained weights are frozen."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from ..hub_encoder import HubEncoder
from ..tensor_names import to_module_name
from .int8_layers import RowInt8Linear
from .ops import capture_layer_inputs
from .transformer import TransformerLayer


class Backbone(nn.Module):
    """A BERT or RoBERTa up to `source.last_layer`."""

    def __init__(self, source: HubEncoder, *, int8: bool) -> None:
        """Load `source`, with quantized matrix products if `int8`."""
        super().__init__()
        self.source = source
        self.is_int8 = int8
        arrays = source.load_int8_arrays() if int8 else dict(source.load_float_arrays())
        tensors = {to_module_name(name): torch.from_numpy(array) for name, array in arrays.items()}
        config = source.config
        self.width = config["hidden_size"]
        self.pieces = nn.Buffer(tensors["pieces"])
        self.positions = nn.Buffer(tensors["positions"])
        with torch.device("meta"):
            self.norm = nn.LayerNorm(self.width)
            shape = (self.width, config["intermediate_size"], config["num_attention_heads"])
            self.layers = nn.ModuleList(TransformerLayer(*shape) for _ in range(source.last_layer))
        for name, module in list(self.named_modules()):
            if isinstance(module, nn.LayerNorm):
                module.eps = config["layer_norm_eps"]
            elif int8 and isinstance(module, nn.Linear):
                self.set_submodule(name, RowInt8Linear(tensors, name))
        self.load_state_dict(tensors, assign=True)
        self.requires_grad_(False)

    def forward(self, windows: Sequence[Tensor]) -> Tensor:
        """Return states of shape (piece_count, width) for the piece ids of all `windows`."""
        sizes = [piece_ids.shape[0] for piece_ids in windows]
        positions = torch.cat([self.positions[:size] for size in sizes])
        states = self.norm(self.pieces.index_select(0, torch.cat(list(windows))) + positions)
        zero_biases = [states.new_zeros(1, size, size) for size in sizes]
        outputs = []
        for number, layer in enumerate(self.layers, 1):
            states = layer(states, states, zero_biases)
            if number >= self.source.first_layer:
                outputs.append(states)
        return sum(outputs[1:], outputs[0]) / len(outputs)


def estimate_input_means(source: HubEncoder, sample: Sequence[Tensor]) -> HubEncoder:
    """Return `source` with its `input_means` measured on `sample`, the piece ids of windows."""
    backbone = Backbone(source, int8=False)
    # The start and end pieces are outliers.
    is_word = torch.cat([torch.arange(len(ids)) % (len(ids) - 1) > 0 for ids in sample])
    # GELU's activations are mostly near 0 already.
    layers = {
        name: module
        for name, module in backbone.named_modules()
        if isinstance(module, nn.Linear) and not name.endswith("feed_forward_output")
    }
    input_means = {}

    def record_mean(name: str, inputs: Tensor) -> None:
        input_means[name] = inputs[is_word].mean(0).numpy()

    with capture_layer_inputs(layers, record_mean):
        backbone(sample)
    return replace(source, input_means=input_means)
