import numpy as np
import pytest

from spacy_wsd.lexicon.candidates import CandidateSenses
from spacy_wsd.models.losses import compute_binary_cross_entropy, compute_cross_entropy
from spacy_wsd.targets.types import LabelledPassage, Target


def test_any_gold_sense_counts_and_the_gradient_is_the_slope():
    target = Target((0,), CandidateSenses((-1, 4, 5), (0, 0, 0)))
    passages = [LabelledPassage(["a"], [target, target], gold=[[4, 5], [-1]])]
    logits = np.log([0.2, 0.3, 0.5, 0.1, 0.6, 0.3])
    loss, gradient = compute_cross_entropy(passages, logits)
    assert loss == pytest.approx(-(np.log(0.8) + np.log(0.1)) / 2)
    slopes = [
        (compute_cross_entropy(passages, logits + step)[0] - loss) / 1e-6
        for step in np.eye(6) * 1e-6
    ]
    assert gradient == pytest.approx(slopes, abs=1e-5)


def test_binary_cross_entropy_takes_one_less_the_score_of_a_false_sense():
    passages = [LabelledPassage(["a"], [Target((0,), CandidateSenses((4, 5), (0, 0)))], gold=[[4]])]
    scores = np.array([0.8, 0.3])
    loss, gradient = compute_binary_cross_entropy(passages, np.log(scores / (1 - scores)))
    assert loss == pytest.approx(-(np.log(0.8) + np.log(1 - 0.3)))
    assert gradient == pytest.approx(scores - [1, 0])
