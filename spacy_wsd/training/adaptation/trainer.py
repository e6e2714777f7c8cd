"""Fine-tune a context encoder on soft labels, with its sense table frozen."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
from spacy.training import minibatch_by_words
from thinc.api import Adam
from tqdm import tqdm

from ...models.losses import compute_soft_label_gradient
from ...models.pytorch import checkpoints
from ...models.pytorch.model import PyTorchModel
from ...targets.types import Passage

_LEARNING_RATE = 1e-4
_WARMUP_FRACTION = 0.05
_BATCH_WORD_COUNT = 1000


class SoftLabelledPassage(NamedTuple):
    """A passage, and the expected probability of each of its pairs."""

    passage: Passage
    probabilities: np.ndarray


def train_on_soft_labels(
    model: PyTorchModel,
    examples: Sequence[SoftLabelledPassage],
    step_count: int,
    seed: int,
    checkpoint_path: Path,
) -> None:
    """Minimize the cross-entropy of `model` on `examples`, in place.

    Training takes `step_count` batches in an order that `seed` determines, and resumes from
    `checkpoint_path` if that exists.
    """
    model.sense_encoder.requires_grad_(False)
    optimizer = Adam(beta2=0.98, L2=0.0, grad_clip=1.0)
    first_step = checkpoints.restore_checkpoint(checkpoint_path, model.list_stateful_objects())
    batches = islice(_generate_batches(examples, seed), first_step, step_count)
    progress = tqdm(batches, "Adapting", step_count, initial=first_step, mininterval=10)
    for step, batch in enumerate(progress, first_step + 1):
        passages: list[Any] = [example.passage for example in batch]
        logits, backprop = model.begin_update(passages)
        expected = np.concatenate([example.probabilities for example in batch])
        backprop(compute_soft_label_gradient(passages, logits, expected))
        schedule = min(step / (_WARMUP_FRACTION * step_count), 1 - (step - 1) / step_count)
        optimizer.learn_rate = _LEARNING_RATE * schedule
        model.finish_update(optimizer)
        if step % checkpoints.CHECKPOINT_INTERVAL == 0:
            checkpoints.save_checkpoint(checkpoint_path, step, model.list_stateful_objects())


def _generate_batches(
    examples: Sequence[SoftLabelledPassage], seed: int
) -> Iterator[list[SoftLabelledPassage]]:
    random = Random(seed)
    while True:
        shuffled = random.sample(examples, len(examples))
        # The 2 counts a window's start and end pieces.
        yield from minibatch_by_words(
            shuffled, _BATCH_WORD_COUNT, get_length=lambda example: len(example.passage.words) + 2
        )
