"""Compare two systems by a paired bootstrap over instances."""

import numpy as np

from ..scoring import score_keys
from .instances import Answers

_RESAMPLE_COUNT = 10_000


def bootstrap_difference(gold: Answers, first: Answers, second: Answers) -> dict[str, float]:
    """Return the `gain` in accuracy of `second` over `first` on `gold`, in percentage points.

    `low` and `high` bound its 95% interval.
    """
    differences = [
        score_keys({id_: keys}, {id_: second.get(id_, [])})
        - score_keys({id_: keys}, {id_: first.get(id_, [])})
        for id_, keys in gold.items()
    ]
    values, counts = np.unique(differences, return_counts=True)
    count = len(differences)
    draws = np.random.default_rng(0).multinomial(count, counts / count, _RESAMPLE_COUNT)
    low, high = np.percentile(draws @ values / count, [2.5, 97.5])
    metrics = {"gain": np.mean(differences), "low": low, "high": high}
    return {name: round(100 * float(value), 1) for name, value in metrics.items()}
