"""Int8 replacements for embedding and linear layers, and their dequantization.

Their tensors keep the names of the layers that they replace, so one weights file serves both
the ONNX graph and torch.
"""

from collections.abc import Mapping
from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from ..quantization import WEIGHT_LIMIT, quantize_rows

_MATMUL_OPERATOR = "com.microsoft::DynamicQuantizeMatMul"
# SmoothQuant's alpha: input channel j is multiplied by
# weight_max[j] ** (1 - alpha) / input_max[j] ** alpha.
_SMOOTHING_ALPHA = 0.75


class Int8Embedding(nn.Module):
    """An embedding table with one scale per row."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        rows, scales = quantize_rows(layer.get_parameter("weight").numpy(force=True))
        self.weight_rows = nn.Buffer(torch.from_numpy(rows))
        self.weight_scales = nn.Buffer(torch.from_numpy(scales))

    def forward(self, piece_ids: Tensor) -> Tensor:
        """Return float embeddings of shape (len(piece_ids), width)."""
        rows = self.weight_rows.index_select(0, piece_ids).float()
        return rows * self.weight_scales.index_select(0, piece_ids)[:, None]


class Int8Linear(nn.Module):
    """A linear layer with dynamic per-tensor input quantization. It runs only in ONNX export."""

    def __init__(
        self, layer: nn.Linear, activation_maxima: Tensor | None, random: np.random.Generator | None
    ) -> None:
        """Quantize `layer`.

        Args:
            layer: The float layer.
            activation_maxima: Shape (input_width,). If given, SmoothQuant is applied.
            random: If given, the source for stochastic rounding.
        """
        super().__init__()
        weight, smoothing_scales = layer.weight.detach(), None
        if activation_maxima is not None:
            weight_maxima = weight.abs().amax(0).clamp(min=1e-9)
            maxima = activation_maxima.clamp(min=activation_maxima.median())
            smoothing_scales = weight_maxima ** (1 - _SMOOTHING_ALPHA) / maxima**_SMOOTHING_ALPHA
            weight = weight / smoothing_scales
        self.smoothing_scales: Tensor | None
        self.register_buffer("smoothing_scales", smoothing_scales)
        rows, scales = quantize_rows(weight.numpy(), WEIGHT_LIMIT, random)
        self.weight_columns = nn.Buffer(torch.from_numpy(rows.T.copy()))
        self.weight_scales = nn.Buffer(torch.from_numpy(scales))
        self.bias = nn.Buffer(layer.bias.detach())

    def forward(self, inputs: Tensor) -> Tensor:
        """Map `inputs` from (row_count, input_width) to (row_count, output_width)."""
        if self.smoothing_scales is not None:
            inputs = inputs * self.smoothing_scales
        return _trace_matmul(inputs, self.weight_columns, self.weight_scales, self.bias)


class RowInt8Linear(nn.Module):
    """A linear layer with per-row input scales, because a deep encoder has outlier tokens.

    It also runs in torch, by calling the onnxruntime operator that it is exported as.
    """

    def __init__(self, tensors: Mapping[str, Tensor], name: str) -> None:
        """Take the quantized weights of the module `name` from `tensors`."""
        super().__init__()
        self.weight_columns = nn.Buffer(tensors[f"{name}.weight_columns"])
        self.weight_scales = nn.Buffer(tensors[f"{name}.weight_scales"])
        self.bias = nn.Buffer(tensors[f"{name}.bias"])
        self.in_features, self.out_features = self.weight_columns.shape
        self.input_mean: Tensor | None
        self.register_buffer("input_mean", tensors.get(f"{name}.input_mean"))

    def forward(self, inputs: Tensor) -> Tensor:
        """Map `inputs` from (row_count, in_features) to (row_count, out_features)."""
        if inputs.requires_grad and not torch.compiler.is_exporting():
            return _Int8Backward.apply(inputs, self)
        if self.input_mean is not None:
            inputs = inputs - self.input_mean
        # Rows of gradients can be tiny.
        row_scales = inputs.abs().amax(1, keepdim=True).clamp(min=1e-20)
        inputs = inputs / row_scales
        if torch.compiler.is_exporting():
            product = _trace_matmul(inputs, self.weight_columns, self.weight_scales, None)
        else:
            product = torch.from_numpy(self._session.run(None, {"x": inputs.numpy()})[0])
        return product.mul_(row_scales).add_(self.bias)

    @cached_property
    def transposed(self) -> RowInt8Linear:
        """A layer that multiplies by the transposed int8 matrix, without scales or bias."""
        ones = torch.ones(self.in_features)
        columns = self.weight_columns.T.contiguous()
        tensors = {".weight_columns": columns, ".weight_scales": ones, ".bias": 0 * ones}
        return RowInt8Linear(tensors, "")

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        from onnx import numpy_helper, parser

        model = parser.parse_model(
            '<ir_version: 10, opset_import: ["": 20, "com.microsoft": 1]>'
            "product (float[N, K] x) => (float[N, M] y) "
            f"{{ y = {_MATMUL_OPERATOR.replace('::', '.')}(x, weight_columns, weight_scales) }}"
        )
        for name in ("weight_columns", "weight_scales"):
            array = self.get_buffer(name).numpy()
            model.graph.initializer.append(numpy_helper.from_array(array, name))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Each matrix has a session, and their arenas would add up.
        options.enable_cpu_mem_arena = False
        # A memory plan for each row count would fragment the heap.
        options.enable_mem_pattern = False
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]
        )


class _Int8Backward(torch.autograd.Function):
    """Backpropagates through a frozen matrix in int8, which is faster than float32."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: RowInt8Linear) -> Tensor:
        context.layer = layer
        return layer(inputs.detach())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed(gradient * context.layer.weight_scales), None


def quantize_module[Module: nn.Module](
    module: Module, activation_maxima: Mapping[str, Tensor], *, was_int8: bool
) -> Module:
    """Return a copy of a context encoder with int8 layers, on the CPU.

    Args:
        module: The float context encoder.
        activation_maxima: The input maxima of the layers that get SmoothQuant, by name.
        was_int8: Whether the weights began on the int8 grid. Fine-tuning moves them by less
            than a step, so they are then rounded stochastically.
    """
    random = np.random.default_rng(0) if was_int8 else None
    module = deepcopy(module).cpu()
    for name, layer in list(module.named_modules()):
        if isinstance(layer, nn.Linear):
            module.set_submodule(name, Int8Linear(layer, activation_maxima.get(name), random))
        elif name == "encoder.pieces":
            module.set_submodule(name, Int8Embedding(layer))
    return module


def dequantize_arrays(arrays: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
    """Return the float state dict for `arrays`, the tensors of float or int8 layers."""
    tensors = {}
    for name, array in arrays.items():
        module, _, parameter = name.rpartition(".")
        if parameter in ("weight_rows", "weight_columns"):
            rows = array if parameter == "weight_rows" else array.T
            weight = rows * arrays[f"{module}.weight_scales"][:, None]
            weight = weight * arrays.get(f"{module}.smoothing_scales", 1)
            tensors[f"{module}.weight"] = torch.from_numpy(weight)
        elif parameter not in ("weight_scales", "smoothing_scales"):
            tensors[name] = torch.from_numpy(array)
    return tensors


def _trace_matmul(inputs: Tensor, columns: Tensor, scales: Tensor, bias: Tensor | None) -> Tensor:
    return torch.onnx.ops.symbolic(
        _MATMUL_OPERATOR,
        (inputs, columns, scales, None, bias),
        dtype=inputs.dtype,
        shape=(inputs.shape[0], len(scales)),
        version=1,
    )
