import json
from importlib.util import find_spec

import pytest

from spacy_wsd import WsdError
from spacy_wsd.loading import get_wsd_component
from spacy_wsd.text.inflection import match_inflection


def get_marked_span(nlp, text):
    """Return the span in square brackets."""
    doc = nlp.make_doc(text.replace("[", "").replace("]", ""))
    return doc.char_span(text.index("["), text.index("]") - 1)


def test_substitutes_follow_the_sense(nlp, wsd):
    business = wsd.substitutes(get_marked_span(nlp, "She [runs] a bakery."), 50)
    assert business[0] == "operates"
    assert not {"sprints", "hurries", "runs"} & set(business)
    assert "hurried" in wsd.substitutes(get_marked_span(nlp, "He [ran] to the station."))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The [cars] were parked outside.", "automobiles"),
        ("It was the [biggest] house.", "largest"),
        ("He spoke [quickly].", "rapidly"),
        ("The wedding [took place] in June.", "happened"),
        ("[Buying] a house is hard.", "Purchasing"),
        ("STORM [DESTROYS] BRIDGE", "RUINS"),
    ],
)
def test_best_substitute_is_inflected_like_the_original(nlp, wsd, text, expected):
    assert wsd.substitutes(get_marked_span(nlp, text), 1) == [expected]


def test_a_compound_verb_inflects_at_its_end(nlp, wsd):
    assert "black-marketed" in wsd.substitutes(
        get_marked_span(nlp, "They [ran] guns for money."), 200
    )


@pytest.mark.parametrize("text", ["We live [in] a house.", "A [zorble] fell.", "[The] end."])
def test_a_word_without_a_sense_has_none(nlp, wsd, text):
    assert wsd.substitutes(get_marked_span(nlp, text)) == []


def test_a_token_an_empty_span_and_a_bad_number(nlp, wsd):
    doc = nlp.make_doc("The children played.")
    assert wsd.substitutes(doc[1], 3) == wsd.substitutes(doc[1:2])[:3] != []
    assert wsd.substitutes(doc[1:1]) == wsd.substitutes(doc[1], 0) == []
    with pytest.raises(WsdError, match="Expected n to be an integer >= 0, got -1"):
        wsd.substitutes(doc[1], -1)


def test_a_replaced_word_is_not_offered_wordnets_synonyms(fresh_nlp, sprint):
    wsd, span = get_wsd_component(fresh_nlp), get_marked_span(fresh_nlp, "He won the [sprint].")
    assert "dash" in wsd.substitutes(span)
    wsd.add_senses([sprint], replace=True)
    assert wsd.substitutes(span) == []


@pytest.mark.parametrize(
    ("text", "original", "lemma", "pos", "expected"),
    [
        ("They [finished] it.", "finish", "do", "VERB", "did"),
        ("They have not really [finished] it.", "finish", "do", "VERB", "done"),
        ("Well. Have you [finished] it?", "finish", "do", "VERB", "done"),
        ("The thing is she [finished] it.", "finish", "do", "VERB", "did"),
        ("A book [finished] by him.", "finish", "write", "VERB", "written"),
        ("He [put] it there.", "put", "lay", "VERB", "laid"),
        ("Did he [put] it there?", "put", "lay", "VERB", "lay"),
        ("They [exist].", "exist", "be", "VERB", "are"),
        ("They [existed].", "exist", "be", "VERB", "were"),
        ("It may [exist].", "exist", "be", "VERB", "be"),
        ("We [are] here.", "be", "exist", "VERB", "exist"),
        ("It [was] here.", "be", "exist", "VERB", "existed"),
        ("She [verifies] it.", "verify", "double-check", "VERB", "double-checks"),
        ("Two [relatives].", "relative", "mother-in-law", "NOUN", "mothers-in-law"),
        ("Two [views].", "view", "point of view", "NOUN", "points of view"),
        ("Two [rodents].", "rodent", "field mouse", "NOUN", "field mice"),
        ("Her [salaries].", "salary", "earnings", "NOUN", "earnings"),
        ("In the [US].", "US", "United States", "NOUN", "United States"),
        ("He is [smarter].", "smart", "intelligent", "ADJ", "more intelligent"),
        ("The [biggest].", "big", "larger", "ADJ", "largest"),
    ],
)
def test_inflection(nlp, text, original, lemma, pos, expected):
    span = get_marked_span(nlp, text)
    words = [token.text for token in span.doc]
    assert match_inflection(lemma, pos, original, words, range(span.start, span.end)) == expected


@pytest.mark.skipif(bool(find_spec("spacy_transformers")), reason="it makes spaCy import torch")
def test_needs_no_torch_and_keeps_the_users_extensions(run_python):
    program = """
import sys
sys.modules["torch"] = None
import spacy
spacy.tokens.Token.set_extension("lemma", default="mine")
nlp = spacy.blank("en")
wsd = nlp.add_pipe("wsd")
token = nlp("She runs a bakery.")[1]
print(*wsd.substitutes(token, 1), token._.lemma)
"""
    assert run_python("-c", program) == "operates mine\n"


def test_first_substitute_beats_the_first_senses_by_five_points(data_directory, root, run_python):
    report = json.loads(run_python(root / "benchmarks/lexsub.py", data_directory / "lexsub"))
    assert report["substitutes"] >= report["first sense's first synonym"] + 5
