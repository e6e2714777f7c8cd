"""An encoder that is frozen while its random head warms up, and then tuned with LoRA."""

from collections.abc import Sequence
from itertools import compress

import torch
from torch import Tensor, nn

from ..hub_encoder import HubEncoder
from .lora import LoraBackbone
from .pretrained_encoder import FrozenEncoder
from .transformer import WindowTensors

# A piece costs the same whether it is labelled or not. So only windows with this many
# targets for each piece tune the backbone, and the others' states stay those of the cache.
_MIN_TARGET_DENSITY = 0.3


class LoraEncoder(FrozenEncoder):
    """A `FrozenEncoder` whose backbone has LoRA layers."""

    backbone: LoraBackbone

    def __init__(self, frozen: FrozenEncoder, rank: int, frozen_steps: int) -> None:
        """Reuse the cache and statistics of `frozen`, and tune at `rank` after `frozen_steps`."""
        source = frozen.source
        super().__init__(source, LoraBackbone(source, int8=frozen.backbone.is_int8, rank=rank))
        self.mean, self.std, self.cache = frozen.mean, frozen.std, frozen.cache
        # Kept in the backbone, whose tensors a saved model leaves out.
        self.backbone.frozen_steps_left = nn.Buffer(torch.tensor(frozen_steps))

    @property
    def source(self) -> HubEncoder:
        return self.backbone.export_source()

    def _encode_pieces(self, windows: Sequence[WindowTensors]) -> Tensor:
        pieces = [window.piece_ids for window in windows]
        steps_left = self.backbone.get_buffer("frozen_steps_left")
        if not self.training:
            return super()._encode_pieces(windows) if steps_left >= 0 else self.backbone(pieces)
        steps_left -= 1
        is_tuned = [bool(steps_left < 0) and _is_dense(window) for window in windows]
        tuned = iter(self.backbone.encode_in_parallel(list(compress(pieces, is_tuned))))
        with torch.no_grad():
            others = [w for w, flag in zip(windows, is_tuned, strict=True) if not flag]
            sizes = [len(window.piece_ids) for window in others]
            frozen = iter(super()._encode_pieces(others).split(sizes) if others else ())
        return torch.cat([next(tuned if flag else frozen) for flag in is_tuned])


def _is_dense(window: WindowTensors) -> bool:
    return len(window.first_piece_indices) >= _MIN_TARGET_DENSITY * len(window.piece_ids)
