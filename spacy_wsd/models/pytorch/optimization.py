"""Connect torch modules to thinc's optimizer settings and backpropagation."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import torch
from thinc.api import Optimizer
from torch import Tensor, nn


class GroupedAdamW:
    """Torch's fused AdamW. thinc's has one learning rate, and runs on one core."""

    def __init__(self, parameters_by_lr_multiplier: Mapping[float, Iterable[nn.Parameter]]) -> None:
        """Optimize each group of parameters at its multiple of the configured learning rate."""
        groups = [
            {"params": list(parameters), "lr_multiplier": multiplier}
            for multiplier, parameters in parameters_by_lr_multiplier.items()
        ]
        self.optimizer = torch.optim.AdamW(groups, fused=True)

    def step(self, settings: Optimizer) -> None:
        """Apply and clear the gradients, with the hyperparameters of `settings`."""
        for group in self.optimizer.param_groups:
            group["lr"] = group["lr_multiplier"] * settings.learn_rate
            group.update(
                betas=(settings.b1, settings.b2), eps=settings.eps, weight_decay=settings.L2
            )
            if settings.grad_clip:
                nn.utils.clip_grad_norm_(group["params"], settings.grad_clip)
        self.optimizer.step()
        self.optimizer.zero_grad()


def set_dropout(network: nn.Module, rate: float) -> None:
    """Set every dropout layer of `network` to `rate`."""
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.p = rate


def attach_backprop(
    logits: Tensor, auxiliary_loss: Tensor | float = 0.0
) -> tuple[np.ndarray, Callable]:
    """Return `logits` as an array, and thinc's callback that backpropagates their gradient.

    The callback also backpropagates `auxiliary_loss`.
    """

    def backprop(gradient: np.ndarray) -> list:
        (logits @ torch.from_numpy(gradient).to(logits) + auxiliary_loss).backward()
        return []

    return logits.numpy(force=True), backprop
