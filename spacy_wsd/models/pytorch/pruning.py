"""Structured pruning of the feed-forward blocks, which are two thirds of an encoder's cost."""

from collections.abc import Sequence
from itertools import batched

import torch
from torch import Tensor

from ..linear_algebra import solve_ridge
from .ops import capture_layer_inputs
from .transformer import TransformerEncoder, WindowTensors

_RIDGE_PENALTY = 0.01
_BATCH_SIZE = 32


@torch.no_grad()
def prune_feed_forward(
    encoder: TransformerEncoder, sample: Sequence[WindowTensors], inner_width: int
) -> TransformerEncoder:
    """Return a copy of `encoder` with the `inner_width` most important units of each block.

    The output matrix is refitted by ridge regression to the unpruned output on `sample`.
    """
    tensors = encoder.state_dict()
    for layer, activations in _collect_activations(encoder, sample).items():
        mean, covariance = activations.mean(0), activations.T.cov()
        output = f"{layer}.feed_forward_output"
        weight = tensors[f"{output}.weight"]
        kept = (covariance.diag().sqrt() * weight.norm(dim=0)).topk(inner_width).indices
        gram, cross_products = covariance[kept][:, kept], covariance[kept] @ weight.T
        solution = solve_ridge(gram.numpy(), cross_products.numpy(), _RIDGE_PENALTY)
        tensors[f"{output}.weight"] = refitted = torch.from_numpy(solution).T
        tensors[f"{output}.bias"] = (
            tensors[f"{output}.bias"] + weight @ mean - refitted @ mean[kept]
        )
        for name in (f"{layer}.intermediate.weight", f"{layer}.intermediate.bias"):
            tensors[name] = tensors[name][kept]
    return TransformerEncoder(tensors)


def _collect_activations(
    encoder: TransformerEncoder, sample: Sequence[WindowTensors]
) -> dict[str, Tensor]:
    """Return each layer's GELU activations, of shape (piece_count, inner_width)."""
    names = [f"layers.{i}" for i in range(len(encoder.layers))]
    layers = {name: encoder.get_submodule(f"{name}.feed_forward_output") for name in names}
    activations: dict[str, list[Tensor]] = {name: [] for name in names}
    # Every piece becomes a target, so that the last layer sees the whole sample too.
    windows = [
        window._replace(
            pooling=torch.eye(len(window.piece_ids)),
            first_piece_indices=torch.arange(len(window.piece_ids)),
        )
        for window in sample
    ]
    with capture_layer_inputs(layers, lambda name, inputs: activations[name].append(inputs)):
        for batch in batched(windows, _BATCH_SIZE, strict=False):
            encoder(batch)
    return {name: torch.cat(parts) for name, parts in activations.items()}
