"""Low-rank compression of an encoder, weighted by its inputs and the loss's gradients."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ...models.linear_algebra import solve_ridge
from ...models.pytorch.context_encoder import ContextEncoder
from ...models.pytorch.transformer import TransformerEncoder

_HEAD_WIDTH = 32
# Each matrix becomes a product of two, which meet in this many dimensions.
_RANKS = {
    "query": 64,
    "key_value": 192,
    "output": 128,
    "intermediate": 192,
    "feed_forward_output": 160,
}
# A sample misses some directions that matter.
_DAMPING = 0.1
_RIDGE_PENALTY = 1e-5

type Tensors = dict[str, Tensor]
type Losses = Callable[[], Iterable[Tensor]]
"""Runs the context encoder over a sample, and gives each batch's loss."""


class LayerStatistics(NamedTuple):
    """A linear layer's moments on a sample."""

    mean: Tensor
    covariance: Tensor
    """Of its inputs."""
    gradient_second_moment: Tensor
    """The second moment of the loss's gradient at its outputs."""


def compress_encoder(context_encoder: ContextEncoder, losses: Losses) -> None:
    """Narrow the heads and factorize the matrices of `context_encoder`, measured with `losses`."""
    for compress_layer in (_narrow_heads, _factorize_layer):
        encoder = context_encoder.encoder
        assert isinstance(encoder, TransformerEncoder)
        statistics, tensors = _measure_layers(encoder, losses), encoder.state_dict()
        for i in range(len(encoder.layers)):
            compress_layer(tensors, statistics, f"layers.{i}")
        context_encoder.encoder = TransformerEncoder(tensors)


def _narrow_heads(tensors: Tensors, statistics: dict[str, LayerStatistics], layer: str) -> None:
    head_count = len(tensors["position_bias"])
    query, key_value, output = (f"{layer}.{name}" for name in ("query", "key_value", "output"))
    to_queries, to_output = tensors[f"{query}.weight"], tensors[f"{output}.weight"]
    to_keys = tensors[f"{key_value}.weight"].chunk(2)[0]
    # A constant in the keys changes no softmax, but one in the queries does.
    mean = to_queries @ statistics[query].mean + tensors[f"{query}.bias"]
    moments = (
        to_queries @ statistics[query].covariance @ to_queries.T + mean.outer(mean),
        to_keys @ statistics[key_value].covariance @ to_keys.T,
        to_output.T @ statistics[output].gradient_second_moment @ to_output,
        statistics[output].covariance,
    )
    queries, keys, values = [], [], []
    for head in torch.arange(len(to_keys)).chunk(head_count):
        query_moment, key_moment, gradient_second_moment, value_moment = (
            moment[head][:, head] for moment in moments
        )
        keys.append(_select_axes(query_moment, key_moment, _HEAD_WIDTH))
        # Attention divides by the root of a head's width.
        queries.append(
            _fit_reconstruction(keys[-1], key_moment).T * (_HEAD_WIDTH / len(head)) ** 0.5
        )
        values.append(_select_axes(gradient_second_moment, value_moment, _HEAD_WIDTH))
    for name, blocks in (query, queries), (key_value, keys + values):
        for part in ("weight", "bias"):
            tensors[f"{name}.{part}"] = torch.block_diag(*blocks) @ tensors[f"{name}.{part}"]
    kept = torch.block_diag(*values)
    mean, covariance, _ = statistics[output]
    tensors[f"{output}.weight"] = refitted = to_output @ _fit_reconstruction(kept, covariance)
    tensors[f"{output}.bias"] = tensors[f"{output}.bias"] + (to_output - refitted @ kept) @ mean


def _factorize_layer(tensors: Tensors, statistics: dict[str, LayerStatistics], layer: str) -> None:
    for part, rank in _RANKS.items():
        name = f"{layer}.{part}"
        rows, columns = tensors[f"{name}.weight"].shape
        if rank * (rows + columns) >= rows * columns:
            continue
        weight, bias = tensors.pop(f"{name}.weight"), tensors.pop(f"{name}.bias")
        mean, covariance, gradient_second_moment = statistics[name]
        axes = _select_axes(weight.T @ gradient_second_moment @ weight, covariance, rank)
        # A random rotation balances the dimensions, which share one int8 scale.
        axes = nn.init.orthogonal_(torch.empty(rank, rank)) @ axes
        tensors[f"{name}.0.weight"], tensors[f"{name}.0.bias"] = axes, -axes @ mean
        tensors[f"{name}.1.weight"] = weight @ _fit_reconstruction(axes, covariance)
        tensors[f"{name}.1.bias"] = bias + weight @ mean


def _select_axes(gradient_second_moment: Tensor, covariance: Tensor, n: int) -> Tensor:
    """Return the `n` orthonormal rows from which a vector is restored at the least cost."""
    sizes, directions = torch.linalg.eigh(gradient_second_moment)
    root = directions * sizes.clamp(min=0).sqrt()
    strongest = torch.linalg.eigh(root.T @ covariance @ root).eigenvectors[:, -n:]
    return torch.linalg.qr(root @ strongest).Q.T


def _fit_reconstruction(axes: Tensor, covariance: Tensor) -> Tensor:
    """Return the least-squares map back from a vector's values along `axes`."""
    cross_products = axes @ covariance
    weights = solve_ridge(
        (cross_products @ axes.T).numpy(force=True),
        cross_products.numpy(force=True),
        _RIDGE_PENALTY,
    )
    return torch.from_numpy(weights).T


def _add_damping(moment: Tensor, damping: float) -> Tensor:
    return moment + damping * moment.diag().mean() * torch.eye(len(moment))


def _measure_layers(encoder: TransformerEncoder, losses: Losses) -> dict[str, LayerStatistics]:
    inputs: Tensors = defaultdict(lambda: torch.zeros(()))
    gradients: Tensors = defaultdict(lambda: torch.zeros(()))

    def accumulate_moment(sums: Tensors, name: str, rows: Tensor) -> None:
        sums[name] = sums[name] + rows.T @ rows

    def record_layer(name: str, _: nn.Module, arguments: tuple[Tensor], outputs: Tensor) -> None:
        # The column of ones adds up the inputs and counts them.
        accumulate_moment(inputs, name, nn.functional.pad(arguments[0].detach(), (0, 1), value=1.0))
        outputs.register_hook(partial(accumulate_moment, gradients, name))

    layers = [(name, m) for name, m in encoder.named_modules() if isinstance(m, nn.Linear)]
    hooks = [layer.register_forward_hook(partial(record_layer, name)) for name, layer in layers]
    for loss in losses():
        torch.autograd.grad(loss, encoder.norm.bias)
    for hook in hooks:
        hook.remove()
    statistics = {}
    for name, sums in inputs.items():
        moments = sums / sums[-1, -1]
        mean = moments[-1, :-1]
        covariance = moments[:-1, :-1] - mean.outer(mean)
        statistics[name] = LayerStatistics(
            mean, covariance, _add_damping(gradients[name], _DAMPING)
        )
    return statistics
