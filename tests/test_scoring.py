import pytest
from spacy.tokens import Span
from spacy.training import Example

from spacy_wsd.annotations.labels import COMPLETE_KEY
from spacy_wsd.scoring import score_examples, score_keys


def test_f1_splits_a_point_among_several_answers_and_counts_gaps():
    gold = {"a": ["x", "y"], "b": ["x"], "c": ["x"], "d": ["x"]}
    get_annotations = {"a": ["y"], "b": ["x", "z"], "c": ["z"], "other": ["x"]}
    precision, recall = 1.5 / 3, 1.5 / 4
    assert score_keys(gold, get_annotations) == pytest.approx(
        2 * precision * recall / (precision + recall)
    )


def test_raw_text_scores(nlp):
    gold, tagged = (nlp.make_doc("one two three four five") for _ in range(2))
    gold.spans["senses"] = [Span(gold, 0, 1, "a"), Span(gold, 0, 1, "b"), Span(gold, 1, 3, "c")]
    gold.spans[COMPLETE_KEY] = [gold[:4]]
    tagged.spans["senses"] = [Span(tagged, i, i + 1, "b") for i in range(5)]
    scores = score_examples([Example(tagged, gold)])
    assert scores["sense_acc"] == 0.5
    assert scores["sense_target_p"] == pytest.approx(1 / 4)
    assert scores["sense_target_r"] == pytest.approx(1 / 2)
    assert scores["sense_multiword_r"] == 0
