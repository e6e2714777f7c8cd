"""Turn a passage's logits into non-overlapping expressions with senses."""

from itertools import pairwise

import numpy as np

from ..annotations.token_data import Expression
from ..lexicon.candidates import NO_SENSE, ExpressionType
from ..lexicon.lexicon import Lexicon
from ..models.losses import compute_softmax
from ..targets.types import CandidatePairs, Passage, get_expression_type

# A target is tagged if P(NO_SENSE) is below its threshold. Unlabelled SemCor tokens inflate
# P(NO_SENSE), so SINGLE and SPLIT use 0.7.
NO_SENSE_THRESHOLDS = {
    ExpressionType.SINGLE: 0.7,
    ExpressionType.MULTIWORD: 0.5,
    ExpressionType.SPLIT: 0.7,
}


def decode_passage(
    passage: Passage, logits: np.ndarray, lexicon: Lexicon, top_k: int, threshold: float
) -> list[Expression]:
    """Return the expressions of `passage` that have a sense, sorted by first token.

    Args:
        passage: The targets, each with `NO_SENSE` as its first candidate.
        logits: Shape (pair_count,).
        lexicon: Maps sense ids to keys.
        top_k: The most candidates to keep for an expression.
        threshold: The minimum probability of an expression's best sense.
    """
    if not passage.targets:
        return []
    pairs = passage.pairs
    probabilities = compute_softmax(logits, pairs)
    if lexicon.glossary:
        _boost_glossary_senses(probabilities, logits, pairs, lexicon)
    selected = _resolve_overlaps(passage, probabilities[pairs.starts].tolist())
    uncovered_probabilities = np.zeros(len(passage.targets))
    uncovered_probabilities[list(selected)] = list(selected.values())
    is_selected = (uncovered_probabilities > 0)[pairs.target_indices]
    rows = np.flatnonzero(is_selected & (pairs.sense_ids != NO_SENSE))
    rows = rows[np.lexsort((-probabilities[rows], pairs.target_indices[rows]))]
    target_indices = pairs.target_indices[rows]
    rows = rows[np.arange(len(rows)) - target_indices.searchsorted(target_indices) < top_k]
    target_indices = pairs.target_indices[rows]
    keys = map(lexicon.keys.__getitem__, pairs.sense_ids[rows].tolist())
    scores = probabilities[rows] * uncovered_probabilities[target_indices]
    ranked = list(zip(keys, scores.tolist(), strict=True))
    order = sorted(selected)
    bounds = pairwise([*target_indices.searchsorted(order).tolist(), len(rows)])
    return [
        Expression(passage.targets[i].tokens, *ranked[start], ranked[start:end])
        for i, (start, end) in zip(order, bounds, strict=True)
        if ranked[start][1] >= threshold
    ]


def _resolve_overlaps(passage: Passage, no_sense_probabilities: list[float]) -> dict[int, float]:
    """Select targets greedily, longest first, as a target is trained only outside longer ones.

    Returns:
        For each selected target index, the probability that no longer target covers it.
    """
    targets = passage.targets
    multiwords = [i for i, target in enumerate(targets) if len(target.tokens) > 1]
    multiwords.sort(key=lambda i: (-len(targets[i].tokens), no_sense_probabilities[i]))
    uncovered = [1.0] * len(passage.words)
    selected = {}
    for i in multiwords:
        tokens = targets[i].tokens
        if uncovered_probability := min(uncovered[token] for token in tokens):
            if no_sense_probabilities[i] < NO_SENSE_THRESHOLDS[get_expression_type(tokens)]:
                selected[i] = uncovered_probability
            for token in tokens:
                uncovered[token] *= 0 if i in selected else no_sense_probabilities[i]
    threshold = NO_SENSE_THRESHOLDS[ExpressionType.SINGLE]
    return selected | {
        i: uncovered[tokens[0]]
        for i, (tokens, _) in enumerate(targets)
        if no_sense_probabilities[i] < threshold and len(tokens) == 1 and uncovered[tokens[0]] > 0
    }


def _boost_glossary_senses(
    probabilities: np.ndarray, logits: np.ndarray, pairs: CandidatePairs, lexicon: Lexicon
) -> None:
    """Move P(NO_SENSE) to a target's glossary senses, because terms often look like names."""
    is_term = (pairs.sense_ids != NO_SENSE) & lexicon.is_term[pairs.sense_ids]
    fractions = compute_softmax(np.where(is_term, logits, -1e9), pairs) * is_term
    probabilities += fractions * probabilities[pairs.starts][pairs.target_indices]
    probabilities[pairs.starts[pairs.target_indices[is_term]]] = 0
    probabilities.clip(max=1, out=probabilities)
