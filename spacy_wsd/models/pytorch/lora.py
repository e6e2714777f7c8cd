"""LoRA fine-tuning of a downloaded encoder."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from ..hub_encoder import HubEncoder, LoraWeights
from .backbone import Backbone
from .int8_layers import RowInt8Linear
from .ops import create_torch_thread_pool


class LoraBackbone(Backbone):
    """A backbone with a trainable update of rank `rank` on each linear layer."""

    def __init__(self, source: HubEncoder, *, int8: bool, rank: int) -> None:
        super().__init__(source, int8=int8)
        for name, layer in list(self.named_modules()):
            if isinstance(layer, nn.Linear | RowInt8Linear):
                self.set_submodule(name, LoraLinear(layer, rank, source.input_means.get(name)))

    def export_source(self) -> HubEncoder:
        """Return the encoder's reference with the current LoRA weights, quantized."""
        lora_weights = {
            name: LoraWeights.from_floats(
                layer.up.weight.numpy(force=True), layer.down.weight.numpy(force=True)
            )
            for name, layer in self.named_modules()
            if isinstance(layer, LoraLinear)
        }
        return replace(self.source, lora_weights=lora_weights)

    def encode_in_parallel(self, windows: Sequence[Tensor]) -> list[Tensor]:
        """Return states of shape (piece_count, width) for each of `windows`, using all cores."""
        if not windows:
            return []
        # A GPU has one autograd thread, on which a nested backward pass would deadlock.
        if not self.is_int8:
            return list(self(windows).split(list(map(len, windows))))
        order = sorted(range(len(windows)), key=lambda i: len(windows[i]))
        thread_count = min(torch.get_num_threads(), len(windows))
        partitions = [order[thread::thread_count] for thread in range(thread_count)]
        batches = [[windows[i] for i in partition] for partition in partitions]
        parameters = [parameter for parameter in self.parameters() if parameter.requires_grad]
        states: dict[int, Tensor] = {}
        for partition, rows in zip(
            partitions, _ParallelForward.apply(self, batches, *parameters), strict=True
        ):
            states |= dict(
                zip(partition, rows.split([len(windows[i]) for i in partition]), strict=True)
            )
        return [states[i] for i in range(len(windows))]


class LoraLinear(nn.Module):
    """Computes `layer(x) + up(down(x - input_mean))`."""

    def __init__(self, layer: nn.Linear | RowInt8Linear, rank: int, input_mean: Any) -> None:
        super().__init__()
        self.layer = layer
        # Subtracting the mean keeps outlier channels from dominating the update.
        self.input_mean = nn.Buffer(
            torch.zeros(layer.in_features) if input_mean is None else torch.from_numpy(input_mean)
        )
        self.down = nn.Linear(layer.in_features, rank, bias=False)
        self.up = nn.Linear(rank, layer.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        bottleneck = self.down(inputs) - self.down(self.input_mean)
        return self.layer(inputs).addmm(bottleneck, self.up.weight.T)


class _ParallelForward(torch.autograd.Function):
    """Runs a module on batches in threads, because an int8 product uses only one core."""

    @staticmethod
    def forward(
        context: Any, module: nn.Module, batches: list, *parameters: Tensor
    ) -> tuple[Tensor, ...]:
        # Autograd is disabled in this method, but enabled in a new thread.
        with create_torch_thread_pool() as pool:
            context.outputs, context.parameters = list(pool.map(module, batches)), parameters
        return tuple(output.detach() for output in context.outputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        def compute_gradients(output: Tensor, gradient: Tensor) -> tuple[Tensor, ...]:
            return torch.autograd.grad(output, context.parameters, gradient)

        with create_torch_thread_pool() as pool:
            parts = list(pool.map(compute_gradients, context.outputs, gradients))
        return None, None, *(sum(others, first) for first, *others in zip(*parts, strict=True))
