"""Trace a context encoder into an ONNX graph whose weights are in a separate file."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from ..models.pytorch.context_encoder import ContextEncoder
from ..models.pytorch.int8_layers import quantize_module
from ..models.pytorch.ops import capture_layer_inputs
from ..models.pytorch.transformer import WindowTensors
from ..models.tensor_names import to_stored_name
from ..models.windows import ONNX_INPUT_NAMES
from ..storage.model_format import CONTEXT_ENCODER_FILE, GRAPH_FILE, Files

_PREFIX = "context_encoder."
# SmoothQuant costs a pass over the inputs, so it is applied only to layers whose largest input
# channel is this many times the median one.
_OUTLIER_RATIO = 8


class _SingleWindowEncoder(nn.Module):
    def __init__(self, context_encoder: ContextEncoder) -> None:
        super().__init__()
        self.context_encoder = context_encoder

    def forward(
        self, piece_ids: Tensor, case_ids: Tensor, pooling: Tensor, first_piece_indices: Tensor
    ) -> Tensor:
        window = WindowTensors(piece_ids, case_ids, pooling, first_piece_indices)
        return self.context_encoder([window])[0]


def export_int8_files(
    context_encoder: ContextEncoder, sample: Sequence[WindowTensors], *, was_int8: bool
) -> Files:
    """Return the graph of `context_encoder`, and the int8 tensors that it references by name.

    Args:
        context_encoder: The float model.
        sample: The calibration windows for SmoothQuant.
        was_int8: See `quantize_module`.
    """
    maxima = _find_outlier_activations(context_encoder, sample)
    context_encoder = quantize_module(context_encoder, maxima, was_int8=was_int8)
    dynamic = torch.export.Dim.DYNAMIC
    piece_ids, case_ids, indices = (torch.zeros(size, dtype=torch.int64) for size in (9, 9, 5))
    program = torch.onnx.export(
        _SingleWindowEncoder(context_encoder).eval(),
        (piece_ids, case_ids, torch.zeros(5, 9), indices),
        input_names=ONNX_INPUT_NAMES,
        output_names=["embeddings"],
        dynamic_shapes=({0: dynamic}, {0: dynamic}, {0: dynamic, 1: dynamic}, {0: dynamic}),
        opset_version=20,
        # The exporter's optimizer would fold and rename weights.
        optimize=False,
        verbose=False,
    )
    assert program is not None
    stored_names = {name: to_stored_name(name) for name in context_encoder.state_dict()}
    for name, stored_name in stored_names.items():
        program.model.graph.initializers[_PREFIX + name].name = stored_name
    model = program.model_proto
    graph = model.graph
    for initializer in graph.initializer:
        if initializer.name in stored_names.values():
            onnx.external_data_helper.set_external_data(initializer, CONTEXT_ENCODER_FILE)
            initializer.ClearField("raw_data")
    # The exporter stores source paths and stack traces in the metadata.
    values = [*graph.input, *graph.output, *graph.value_info, *graph.initializer]
    messages: list[Any] = [model, graph, *graph.node, *values]
    for message in messages:
        message.ClearField("metadata_props")
    return {GRAPH_FILE: model.SerializeToString()} | context_encoder.to_files()


@torch.no_grad()
def _find_outlier_activations(
    context_encoder: ContextEncoder, sample: Sequence[WindowTensors]
) -> dict[str, Tensor]:
    """Return each input channel's mean maximum per window, for the layers that have outliers."""
    modules = context_encoder.encoder.named_modules(prefix="encoder")
    layers = {name: layer for name, layer in modules if isinstance(layer, nn.Linear)}
    maxima: dict[str, list[Tensor]] = defaultdict(list)
    with capture_layer_inputs(layers, lambda name, x: maxima[name].append(x.abs().amax(0))):
        # A downloaded encoder is in int8 already, and has no such layers.
        for window in sample if layers else ():
            context_encoder([window])
    means = {name: torch.stack(rows).mean(0).cpu() for name, rows in maxima.items()}
    return {name: x for name, x in means.items() if x.max() > _OUTLIER_RATIO * x.median()}
