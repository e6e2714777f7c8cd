import pytest
from spacy.tokens import Span

from spacy_wsd import DataError
from spacy_wsd.annotations.labels import COMPLETE_KEY
from spacy_wsd.targets.training_targets import build_labelled_passages

HOT_DOG = "hot_dog%1:13:01::"


def get_gold_keys(doc, lexicon):
    (passage,) = build_labelled_passages([doc], lexicon)
    return {
        doc[target.tokens[0] : target.tokens[-1] + 1].text: [
            s >= 0 and lexicon.keys[s] for s in gold
        ]
        for target, gold in zip(passage.targets, passage.gold, strict=True)
    }


def test_unlabelled_words_are_ignored_unless_the_labels_are_complete(nlp, lexicon):
    doc = nlp.make_doc("eat a hot dog")
    doc.spans["senses"] = [Span(doc, 2, 4, HOT_DOG)]
    assert get_gold_keys(doc, lexicon) == {"hot dog": [HOT_DOG]}
    doc.spans[COMPLETE_KEY] = [doc[:]]
    assert get_gold_keys(doc, lexicon) == {"eat": [False], "a": [False], "hot dog": [HOT_DOG]}


def test_a_label_that_no_rule_finds_is_still_learned(nlp, lexicon):
    doc = nlp.make_doc("ten per cent")
    doc.spans["senses"] = [Span(doc, 1, 3, "percent%1:24:00::")]
    assert get_gold_keys(doc, lexicon) == {"per cent": ["percent%1:24:00::"]}


def test_an_unknown_key_is_an_error(nlp, lexicon):
    doc = nlp.make_doc("a dog")
    doc.spans["senses"] = [Span(doc, 1, 2, "dog%9")]
    with pytest.raises(DataError, match="'dog%9' is not in WordNet"):
        get_gold_keys(doc, lexicon)
