"""A shallow transformer that returns one hidden state for each target of a window."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..windows import CASE_COUNT, Window


class WindowTensors(NamedTuple):
    """A `Window` on the encoder's device."""

    piece_ids: Tensor
    case_ids: Tensor
    pooling: Tensor
    first_piece_indices: Tensor

    @classmethod
    def from_window(cls, window: Window, device: torch.device | str) -> Self:
        """Copy `window` to `device`."""
        return cls(*(torch.from_numpy(array).to(device) for array in window))


class TransformerLayer(nn.Module):
    """A post-norm transformer layer, as in BERT, over concatenated windows without padding."""

    def __init__(self, width: int, inner_width: int, head_count: int) -> None:
        super().__init__()
        self.head_count = head_count
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width)
        self.intermediate = nn.Linear(width, inner_width)
        self.feed_forward_output = nn.Linear(inner_width, width)
        self.output_norm = nn.LayerNorm(width)

    def forward(self, states: Tensor, context: Tensor, biases: Sequence[Tensor]) -> Tensor:
        """Return the new `states`.

        Args:
            states: The source of the queries, of shape (query_count, width).
            context: The source of the keys and values, of shape (key_count, width).
            biases: For each window, an attention bias of shape
                (head_count or 1, window_query_count, window_key_count).
        """
        queries = _split_rows(self.query(states), [bias.shape[1] for bias in biases])
        key_values = _split_rows(self.key_value(context), [bias.shape[2] for bias in biases])
        attended = torch.cat(list(map(self._attend, queries, key_values, biases, strict=True)))
        states = self.attention_norm(states + self.output(attended))
        activations = functional.gelu(self.intermediate(states))
        return self.output_norm(states + self.feed_forward_output(activations))

    def _attend(self, queries: Tensor, key_value_states: Tensor, bias: Tensor) -> Tensor:
        # Each becomes (head_count, length, head_width).
        queries = queries.unflatten(1, (self.head_count, -1)).transpose(0, 1)
        keys, values = key_value_states.unflatten(1, (2, self.head_count, -1)).permute(1, 2, 0, 3)
        scores = torch.baddbmm(bias, queries, keys.mT, alpha=queries.shape[-1] ** -0.5)
        return (scores.softmax(-1) @ values).transpose(0, 1).flatten(1)


class TransformerEncoder(nn.Module):
    """Transformer layers with a relative position bias, as in MPNet.

    The last layer is computed only for the targets, each the mean of its pieces.
    """

    def __init__(self, tensors: Mapping[str, Tensor]) -> None:
        """Take the shape and the weights from the state dict `tensors`."""
        super().__init__()
        vocabulary_size, width = tensors["pieces.weight"].shape
        head_count = len(tensors["position_bias"])
        depth = sum(name.endswith("output_norm.bias") for name in tensors)
        self.width = width
        self.pieces = nn.Embedding.from_pretrained(torch.empty(vocabulary_size, width), sparse=True)
        self.cases = nn.Embedding(CASE_COUNT, width)
        self.positions = nn.Buffer(torch.empty_like(tensors["positions"]))
        self.position_bias = nn.Buffer(torch.empty_like(tensors["position_bias"]))
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(0.0)
        self.layers = nn.ModuleList(
            TransformerLayer(width, width, head_count) for _ in range(depth)
        )
        for name, module in list(self.named_modules()):
            if isinstance(module, nn.Linear):
                self.set_submodule(name, _create_linear(tensors, name))
        self.load_state_dict(tensors)

    def forward(self, windows: Sequence[WindowTensors]) -> Tensor:
        """Return the states of all targets of `windows`, of shape (target_count, width)."""
        sizes = [window.piece_ids.shape[0] for window in windows]
        states = (
            self.pieces(torch.cat([window.piece_ids for window in windows]))
            + self.cases(torch.cat([window.case_ids for window in windows]))
            + torch.cat([self.positions[:size] for size in sizes])
        )
        states = self.dropout(self.norm(states))
        biases = [self.position_bias[:, :size, :size] for size in sizes]
        *layers, last_layer = self.layers
        for layer in layers:
            states = layer(states, states, biases)
        target_biases = [
            bias.index_select(1, window.first_piece_indices)
            for window, bias in zip(windows, biases, strict=True)
        ]
        return last_layer(pool_targets(windows, states), states, target_biases)


def pool_targets(windows: Sequence[WindowTensors], states: Tensor) -> Tensor:
    """Mean-pool the `states` of `windows`, from (piece_count, width) to (target_count, width)."""
    parts = _split_rows(states, [window.piece_ids.shape[0] for window in windows])
    return torch.cat([window.pooling @ part for window, part in zip(windows, parts, strict=True)])


def _create_linear(tensors: Mapping[str, Tensor], name: str) -> nn.Module:
    """Return a layer in the shape of a saved matrix, or of its two low-rank factors."""
    if f"{name}.weight" not in tensors:
        return nn.Sequential(*(_create_linear(tensors, f"{name}.{factor}") for factor in range(2)))
    output_width, input_width = tensors[f"{name}.weight"].shape
    return nn.Linear(input_width, output_width)


def _split_rows(rows: Tensor, sizes: list[int]) -> Sequence[Tensor]:
    # The exported graph takes one window, and needs no Split operator.
    return rows.split(sizes) if len(sizes) > 1 else [rows]
