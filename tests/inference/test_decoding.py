import numpy as np
import pytest

from spacy_wsd.inference.decoding import decode_passage
from spacy_wsd.lexicon.candidates import NO_SENSE, CandidateSenses
from spacy_wsd.targets.types import Passage, Target


def decode_probabilities(lexicon, probabilities):
    """Decode targets that each have "no sense" and two senses with these probabilities."""
    targets = [
        Target(tokens, CandidateSenses((NO_SENSE, 0, 1), (0, 0, 0))) for tokens in probabilities
    ]
    logits = np.log(np.ravel(list(probabilities.values())))
    scores = decode_passage(Passage(["word"] * 3, targets), logits, lexicon, top_k=5, threshold=0)
    return {expression.tokens: expression.score for expression in scores}


def test_summed_senses_are_compared_with_no_sense(lexicon):
    scores = decode_probabilities(lexicon, {(0,): [0.4, 0.25, 0.35], (1,): [0.75, 0.15, 0.1]})
    assert scores == {(0,): pytest.approx(0.35)}


def test_a_likely_multiword_takes_its_words(lexicon):
    confident = [0.01, 0.98, 0.01]
    scores = decode_probabilities(
        lexicon,
        {(0,): confident, (0, 2): [0.3, 0.6, 0.1], (1,): confident, (1, 2): [0.4, 0.5, 0.1]},
    )
    assert list(scores) == [(0, 2), (1,)]


def test_a_rejected_multiword_lowers_the_score_of_its_words(lexicon):
    scores = decode_probabilities(lexicon, {(0,): [0.1, 0.8, 0.1], (0, 1): [0.75, 0.2, 0.05]})
    assert scores == {(0,): pytest.approx(0.8 * 0.75)}
