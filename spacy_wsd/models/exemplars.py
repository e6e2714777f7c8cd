"""A nearest-neighbour logit term for the sentences with which users correct a sense."""

from typing import NamedTuple, Self

import numpy as np

from ..targets.types import CandidatePairs

# The cosine similarity at which an exemplar's gain falls to 0. Chosen on the development sets.
_MIN_SIMILARITY = 0.5


class Exemplars(NamedTuple):
    """The corrected uses of words, in the order of their addition. Each array has a row per use."""

    sense_ids: np.ndarray
    states: np.ndarray
    """The encoder's unit states, in float16, of shape (exemplar_count, encoder_width)."""
    gains: np.ndarray
    """What the calibrated logit of the sense gains in an identical context."""

    def select_rows(self, is_selected: np.ndarray) -> Self:
        """Return the exemplars that the mask `is_selected` selects."""
        return type(self)(*(array[is_selected] for array in self))

    def append_rows(self, other: Self) -> Self:
        """Return these exemplars, followed by `other`."""
        if not len(self.sense_ids):
            return other
        return type(self)(*map(np.concatenate, zip(self, other, strict=True)))

    def add_gains(self, logits: np.ndarray, states: np.ndarray, pairs: CandidatePairs) -> None:
        """Add the gain of each target's nearest exemplar to the `logits` of `pairs`, in place.

        `states` are the targets' unit states, of shape (target_count, encoder_width).
        """
        for target in np.unique(pairs.target_indices[np.isin(pairs.sense_ids, self.sense_ids)]):
            is_target = pairs.target_indices == target
            # Reversed, so that the later of two corrections of one sentence wins.
            rows = np.flatnonzero(np.isin(self.sense_ids, pairs.sense_ids[is_target]))[::-1]
            # Not BLAS, whose sums depend on the thread count.
            similarities = (self.states[rows] * states[target]).sum(1)
            row = rows[similarities.argmax()]
            weight = max(similarities.max() - _MIN_SIMILARITY, 0) / (1 - _MIN_SIMILARITY)
            logits[is_target & (pairs.sense_ids == self.sense_ids[row])] += weight * self.gains[row]


NO_EXEMPLARS = Exemplars(np.zeros(0, np.int64), np.zeros((0, 0), np.float16), np.zeros(0))
