"""Measure how well scores predict correctness. An outcome is a (score, is_correct) pair."""

from collections.abc import Iterable, Sequence

import numpy as np
from spacy.tokens import Doc

from ..lexicon.lexicon import Lexicon
from .instances import get_gold_instances

_BIN_COUNT = 10
_THRESHOLDS = (0.0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def list_outcomes(
    docs: Iterable[Doc], tagged_docs: Iterable[Doc], lexicon: Lexicon
) -> list[tuple[float, bool]]:
    """Return the outcome of each gold instance of `docs` whose word `tagged_docs` give a sense."""
    outcomes = []
    for doc, tagged in zip(docs, tagged_docs, strict=True):
        tokens = {token.idx: token._ for token in tagged if token._.sense}
        for _, query, keys in get_gold_instances(doc, lexicon):
            if token := tokens.get(doc[query.tokens[0]].idx):
                outcomes.append((token.sense_score, token.sense in keys))
    return outcomes


def compute_calibration_error(outcomes: Iterable[tuple[float, bool]]) -> float:
    """Return the expected calibration error of `outcomes`, over ten equal-sized bins."""
    rows = np.array(sorted(outcomes)).reshape(-1, 2)
    gaps = (abs(np.sum(part[:, 0] - part[:, 1])) for part in np.array_split(rows, _BIN_COUNT))
    return float(sum(gaps) / max(len(rows), 1))


def compute_threshold_curve(
    outcomes: Sequence[tuple[float, bool]], instance_count: int
) -> dict[str, dict[str, float]]:
    """Return, by threshold, the precision of `outcomes` and their coverage of `instance_count`."""
    curve = {}
    for threshold in _THRESHOLDS:
        if kept := [is_correct for score, is_correct in outcomes if score >= threshold]:
            curve[str(threshold)] = {
                "coverage": round(100 * len(kept) / instance_count, 1),
                "precision": round(100 * sum(kept) / len(kept), 1),
            }
    return curve
