"""The input of a sense model: passages, their targets, and target-candidate pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from ..lexicon.candidates import CandidateSenses, ExpressionType
from ..text.words import NormalizedText


class Target(NamedTuple):
    """An expression that may have a sense: its word indices and its candidates."""

    tokens: tuple[int, ...]
    candidates: CandidateSenses


class CandidatePairs(NamedTuple):
    """One row for each candidate of each target. A model computes a logit per row.

    The first three arrays have shape (pair_count,), and `starts` (target_count,).
    """

    target_indices: np.ndarray
    sense_ids: np.ndarray
    candidate_types: np.ndarray
    starts: np.ndarray
    """The first row of each target."""

    @classmethod
    def from_targets(cls, targets: Sequence[Target]) -> Self:
        """Return the pairs of `targets`, in order."""
        sets = [target.candidates for target in targets]
        sizes = np.array([len(candidates.sense_ids) for candidates in sets], np.int64)
        return cls(
            np.repeat(np.arange(len(sizes)), sizes),
            np.fromiter(chain.from_iterable(c.sense_ids for c in sets), np.int64),
            np.fromiter(chain.from_iterable(c.candidate_types for c in sets), np.int64),
            np.cumsum(sizes) - sizes,
        )

    def slice_targets(self, start: int, end: int) -> CandidatePairs:
        """Return the pairs of the targets from `start` to `end`, renumbered from 0."""
        rows = slice(self.starts[start], self.starts[end] if end < len(self.starts) else None)
        return CandidatePairs(
            self.target_indices[rows] - start,
            self.sense_ids[rows],
            self.candidate_types[rows],
            self.starts[start:end] - rows.start,
        )


@dataclass
class Passage:
    """A text's normalized words, and the targets among them, sorted by first word."""

    words: list[str]
    targets: list[Target]

    @cached_property
    def pairs(self) -> CandidatePairs:
        """The pairs of all targets."""
        return CandidatePairs.from_targets(self.targets)


@dataclass
class DocPassage(Passage):
    """A passage with its alignment to a Doc's tokens."""

    text: NormalizedText


@dataclass
class LabelledPassage(Passage):
    """A passage for training."""

    gold: list[list[int]]
    """Each target's acceptable sense ids."""
    source: str | None = None
    """The document that the passage comes from, whose statistics are left out for it."""
    is_dictionary: bool = False

    @property
    def is_gold(self) -> np.ndarray:
        """Whether each pair is an acceptable answer, of shape (pair_count,)."""
        answers = zip(self.targets, self.gold, strict=True)
        return np.array([s in gold for t, gold in answers for s in t.candidates.sense_ids], bool)


def get_expression_type(tokens: Sequence[int]) -> ExpressionType:
    """Return the arrangement of the sorted token indices `tokens`."""
    if tokens[-1] - tokens[0] >= len(tokens):
        return ExpressionType.SPLIT
    return ExpressionType.MULTIWORD if len(tokens) > 1 else ExpressionType.SINGLE
