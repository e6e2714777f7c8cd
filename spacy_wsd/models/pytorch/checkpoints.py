"""Save and restore the state of a training run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from ...storage.atomic_write import write_atomically

CHECKPOINT_INTERVAL = 100


def save_checkpoint(path: Path, step: int, objects: Sequence[Any]) -> None:
    """Write `step`, torch's random state and the state dicts of `objects` to `path`."""
    states = [item.state_dict() for item in objects]
    path.parent.mkdir(parents=True, exist_ok=True)
    with write_atomically(path) as temporary_path:
        torch.save({"step": step, "states": states, "rng": torch.get_rng_state()}, temporary_path)


def read_checkpoint_step(path: Path) -> int:
    """Return the step of the checkpoint at `path`, or 0 if there is none."""
    return torch.load(path, "cpu", weights_only=True, mmap=True)["step"] if path.exists() else 0


def restore_checkpoint(path: Path, objects: Sequence[Any]) -> int:
    """Load the checkpoint at `path` into `objects`, and return its step, or 0 if there is none."""
    if not path.exists():
        return 0
    checkpoint = torch.load(path, "cpu", weights_only=True)
    for item, state in zip(objects, checkpoint["states"], strict=True):
        item.load_state_dict(state)
    torch.set_rng_state(checkpoint["rng"])
    return checkpoint["step"]
