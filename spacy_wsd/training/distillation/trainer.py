"""Train a student on its teacher's probabilities and embeddings."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from spacy.training import minibatch_by_words
from torch import Tensor, nn
from tqdm import tqdm

from ...models.linear_algebra import solve_ridge
from ...models.pytorch import checkpoints
from ...models.pytorch.context_encoder import ContextEncoder
from ...models.pytorch.ops import compute_log_softmax, create_torch_thread_pool
from ...models.pytorch.transformer import WindowTensors
from ...models.sense_table import SenseTable, TargetEmbedding, compute_pair_logits
from ...targets.types import CandidatePairs
from .compression import compress_encoder
from .teacher import DistillationExample

_LEARNING_RATE = 2.5e-4
_HEAD_LEARNING_RATE = 1e-3
_EMBEDDING_LEARNING_RATE = 5e-4
_BETAS = 0.9, 0.98
_WARMUP_FRACTION = 0.03
# A step's micro-batches run in parallel. Their count is fixed, so results ignore the core count.
_MICRO_BATCH_COUNT = 2
_MICRO_BATCH_PIECE_COUNT = 1000
# The softmax temperature of the Kullback-Leibler loss.
_TEMPERATURE = 1.5
# The weights of the squared errors of the four parts of a `TargetEmbedding`.
_WEIGHTS = (1.0, 0.05, 0.3, 1.0)
_SAMPLE_SIZE = 2500
_RIDGE_PENALTY = 0.003
_EMBEDDING_NAME = "encoder.pieces.weight"


class Student(nn.Module):
    """A context encoder, and a training-only projection of its states to the teacher's."""

    def __init__(
        self,
        context_encoder: ContextEncoder,
        table: SenseTable,
        examples: Sequence[DistillationExample],
    ) -> None:
        super().__init__()
        self.context_encoder = context_encoder
        self.table = table
        self._sample = Random(0).sample(examples, min(_SAMPLE_SIZE, len(examples)))
        expected = _stack_embeddings(self._sample)
        self._sizes = [
            part.shape[1] for part in TargetEmbedding.from_rows(expected, context_encoder.width)
        ]
        self.states = nn.Linear(context_encoder.encoder.width, self._sizes[-1])
        self._weights = torch.cat(
            [
                (weight / part.var(0).sum()).expand(part.shape[1])
                for weight, part in zip(_WEIGHTS, expected.split(self._sizes, 1), strict=True)
            ]
        )
        self._fit_linear_layers(expected)

    def forward(self, examples: Sequence[DistillationExample]) -> Tensor:
        """Return the summed loss over the targets of `examples`."""
        embeddings, states = self.context_encoder(_get_windows(examples))
        embeddings = torch.cat(
            [
                *TargetEmbedding.from_rows(embeddings, self.context_encoder.width)[:-1],
                self.states(states),
            ],
            1,
        )
        expected = _stack_embeddings(examples)
        joined = CandidatePairs.from_targets([t for example in examples for t in example.targets])
        vectors, biases = map(torch.from_numpy, self.table.look_up_senses(joined.sense_ids))
        pairs: Any = CandidatePairs._make(map(torch.from_numpy, joined))
        student_log_probs, teacher_log_probs = (
            compute_log_softmax(
                compute_pair_logits(rows, vectors, biases, pairs) / _TEMPERATURE,
                pairs.target_indices,
                len(rows),
            )
            for rows in (embeddings, expected)
        )
        divergence = (
            _TEMPERATURE**2
            * (teacher_log_probs.exp() * (teacher_log_probs - student_log_probs)).sum()
        )
        return divergence + ((embeddings - expected) ** 2 @ self._weights).sum()

    def compress_encoder(self) -> None:
        """Compress the encoder, and make its embedding table trainable."""
        compress_encoder(self.context_encoder, lambda: map(self, _batch_examples(self._sample)))
        self.context_encoder.get_parameter(_EMBEDDING_NAME).requires_grad_()

    @torch.no_grad()
    def _fit_linear_layers(self, expected: Tensor) -> None:
        """Initialize the head by ridge regression, so that it does not disturb the encoder."""
        states = torch.cat(
            [self.context_encoder.encoder(_get_windows(b)) for b in _batch_examples(self._sample)]
        )
        states = nn.functional.pad(states, (0, 1), value=1.0)
        gram, cross_products = (states.T @ states).numpy(), (states.T @ expected).numpy()
        maps = torch.from_numpy(solve_ridge(gram, cross_products, _RIDGE_PENALTY)).T.split(
            self._sizes
        )
        for layer, fitted in (self.context_encoder.example, maps[2]), (self.states, maps[3]):
            layer.weight[:], layer.bias[:] = fitted[:, :-1], fitted[:, -1]
        vector, type_logits, example, _ = expected.mean(0).split(self._sizes)
        self.context_encoder.output.weight *= 0.3
        self.context_encoder.output.bias[:] = torch.cat([vector - example, type_logits])


def train_student(
    student: Student,
    examples: Sequence[DistillationExample],
    step_count: int,
    checkpoint_path: Path,
) -> None:
    """Train `student` in place on `examples` for `step_count` steps, resuming `checkpoint_path`."""
    named = {name: p for name, p in student.named_parameters() if p.requires_grad}
    pieces = named.pop(f"context_encoder.{_EMBEDDING_NAME}", None)
    dense = list(named.values())
    groups = [
        {
            "params": [p for name, p in named.items() if (".encoder." in name) == is_pretrained],
            "lr": rate,
        }
        for is_pretrained, rate in ((True, _LEARNING_RATE), (False, _HEAD_LEARNING_RATE))
    ]
    optimizers: list[torch.optim.Optimizer] = [torch.optim.Adam(groups, betas=_BETAS, fused=True)]
    if pieces is not None:
        # A step touches few of the rows, so momentum would be stale.
        optimizers.append(
            torch.optim.SparseAdam([pieces], _EMBEDDING_LEARNING_RATE, betas=(0.5, _BETAS[1]))
        )
    parameters = dense if pieces is None else [*dense, pieces]

    def compute_lr_multiplier(step: int) -> float:
        return min((step + 1) / (_WARMUP_FRACTION * step_count), 1, 1.5 * (1 - step / step_count))

    schedules = [torch.optim.lr_scheduler.LambdaLR(o, compute_lr_multiplier) for o in optimizers]
    stateful: list[Any] = [student, *optimizers, *schedules]
    first_step = checkpoints.restore_checkpoint(checkpoint_path, stateful)

    def compute_gradients(batch: list[DistillationExample]) -> tuple[Tensor, ...]:
        return torch.autograd.grad(student(batch) / _MICRO_BATCH_PIECE_COUNT, parameters)

    batches = islice(_generate_batches(examples), _MICRO_BATCH_COUNT * first_step, None)
    with create_torch_thread_pool() as pool:
        for step in tqdm(
            range(first_step + 1, step_count + 1), "Distilling", step_count, initial=first_step
        ):
            parts = pool.map(compute_gradients, islice(batches, _MICRO_BATCH_COUNT))
            for parameter, total, *others in zip(parameters, *parts, strict=True):
                parameter.grad = sum(others, total)
            nn.utils.clip_grad_norm_(dense, 1.0)
            for part in stateful[1:]:
                part.step()
            if step % checkpoints.CHECKPOINT_INTERVAL == 0 or step == step_count:
                checkpoints.save_checkpoint(checkpoint_path, step, stateful)


def _generate_batches(
    examples: Sequence[DistillationExample],
) -> Iterator[list[DistillationExample]]:
    for epoch in count():
        yield from _batch_examples(Random(epoch).sample(examples, len(examples)))


def _batch_examples(examples: Sequence[DistillationExample]) -> Iterable[list[DistillationExample]]:
    # Micro-batches of one size finish together.
    return minibatch_by_words(
        examples,
        _MICRO_BATCH_PIECE_COUNT,
        tolerance=0.01,
        get_length=lambda example: len(example.window.piece_ids),
    )


def _get_windows(examples: Sequence[DistillationExample]) -> list[WindowTensors]:
    return [WindowTensors.from_window(example.window, "cpu") for example in examples]


def _stack_embeddings(examples: Sequence[DistillationExample]) -> Tensor:
    return torch.from_numpy(np.concatenate([example.embeddings for example in examples], dtype="f"))
