"""The softmax over each target's candidates, and the training losses."""

from collections.abc import Sequence

import numpy as np

from ..targets.types import CandidatePairs, LabelledPassage, Passage


def compute_softmax(logits: np.ndarray, pairs: CandidatePairs) -> np.ndarray:
    """Normalize `logits`, of shape (pair_count,), over each target of `pairs`, in float64."""
    logits = logits.astype(np.float64)
    weights = np.exp(logits - np.maximum.reduceat(logits, pairs.starts)[pairs.target_indices])
    return weights / np.add.reduceat(weights, pairs.starts)[pairs.target_indices]


def compute_cross_entropy(
    passages: Sequence[LabelledPassage], logits: np.ndarray
) -> tuple[float, np.ndarray]:
    """Compute the negative log of the total softmax probability of each target's gold senses.

    Args:
        passages: The targets and their gold senses.
        logits: The logits of all passages, concatenated, of shape (pair_count,).

    Returns:
        The mean loss per target, and its gradient with respect to `logits`.
    """
    pairs = CandidatePairs.from_targets([t for passage in passages for t in passage.targets])
    is_gold = np.concatenate([passage.is_gold for passage in passages])
    probabilities = compute_softmax(logits, pairs)
    expected = compute_softmax(np.where(is_gold, logits, -np.inf), pairs)
    loss = -np.log(np.add.reduceat(probabilities * is_gold, pairs.starts).clip(1e-30)).mean()
    return float(loss), (probabilities - expected) / len(pairs.starts)


def compute_soft_label_gradient(
    passages: Sequence[Passage], logits: np.ndarray, expected: np.ndarray
) -> np.ndarray:
    """Return the gradient of the mean cross-entropy of `logits` against `expected` probabilities.

    All three arrays have one entry for each pair of `passages`.
    """
    pairs = CandidatePairs.from_targets([t for passage in passages for t in passage.targets])
    return (compute_softmax(logits, pairs) - expected) / len(pairs.starts)


def compute_binary_cross_entropy(
    passages: Sequence[LabelledPassage], logits: np.ndarray
) -> tuple[float, np.ndarray]:
    """Compute a sigmoid loss per candidate, with the signature of `compute_cross_entropy`."""
    target_count = sum(len(passage.targets) for passage in passages)
    signs = np.where(np.concatenate([passage.is_gold for passage in passages]), -1, 1)
    losses = np.logaddexp(0, signs * logits)
    return float(losses.sum() / target_count), -signs * np.expm1(-losses) / target_count
