"""An encoder that pools a downloaded backbone's states for each target."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from thinc.api import get_torch_default_device
from torch import Tensor, nn

from ..hub_encoder import HubEncoder
from ..windows import Window
from .backbone import Backbone
from .caches import StateCache
from .transformer import WindowTensors, pool_targets


class FrozenEncoder(nn.Module):
    """Runs in int8 on a CPU, as the exported model does, and in float32 on a GPU.

    Attributes:
        mean, std: Standardize the output. Shape (width,).
    """

    def __init__(self, source: HubEncoder, backbone: Backbone | None = None) -> None:
        """Use `backbone`, or else load one from `source`."""
        super().__init__()
        device = get_torch_default_device()
        self.backbone = backbone or Backbone(source, int8=device.type == "cpu")
        self.width = self.backbone.width
        self.mean = nn.Buffer(torch.zeros(self.width))
        self.std = nn.Buffer(torch.ones(self.width))
        self.to(device)
        self.cache: StateCache | None = None

    @property
    def source(self) -> HubEncoder:
        """The reference to the backbone that a saved model stores."""
        return self.backbone.source

    def enable_cache(self, directory: Path, windows: Iterable[Window] = ()) -> None:
        """Cache states in `directory` from now on, beginning with those of `windows`."""
        self.cache = StateCache(self.backbone, directory)
        self.cache.add_windows([torch.from_numpy(window.piece_ids) for window in windows])

    def forward(self, windows: Sequence[WindowTensors]) -> Tensor:
        """Return the states of all targets of `windows`, of shape (target_count, width)."""
        return (pool_targets(windows, self._encode_pieces(windows)) - self.mean) / self.std

    def _encode_pieces(self, windows: Sequence[WindowTensors]) -> Tensor:
        return (self.cache or self.backbone)([window.piece_ids for window in windows])
