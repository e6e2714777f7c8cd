"""Standley's fit function f(word, context): how well a word replaces a target."""

from collections.abc import Sequence
from typing import Protocol

from torch import Tensor

from ...storage.model_format import Files
from ...targets.types import Passage


class SubstituteModel(Protocol):
    """Encodes contexts and lemmas separately, and scores every pair."""

    def has_lemma(self, lemma: str, pos: str) -> bool:
        """Return whether `encode_lemmas` can encode `lemma` in `pos`."""

    def encode_contexts(self, passages: Sequence[Passage]) -> Tensor:
        """Return a row for each target of `passages`, of shape (target_count, width)."""

    def encode_lemmas(self, lemmas: Sequence[str], pos: str) -> Tensor:
        """Return a row for each of `lemmas` in `pos`, of shape (len(lemmas), width)."""

    def score_substitutes(self, contexts: Tensor, words: Tensor) -> Tensor:
        """Return scores in [0, 1], of shape (len(contexts), len(words))."""

    def to_files(self) -> Files:
        """Return the files from which this model is loaded."""
