import pickle

import pytest
import spacy

from spacy_wsd.errors import DataError
from spacy_wsd.loading import get_wsd_component, load_pipeline

DEVICE, ANIMAL = "mouse%1:06:00::", "mouse%1:05:00::"
KUBERNETES = {
    "Term": "Kubernetes",
    "Definition": "a container orchestrator",
    "aliases": "k8s; KUBE",
}


@pytest.fixture
def fresh_wsd(fresh_nlp):
    return get_wsd_component(fresh_nlp)


def get_key(nlp, text, word):
    return next(token._.sense for token in nlp(text) if token.text == word)


def test_examples_correct_a_wordnet_sense_and_are_saved(
    fresh_nlp, fresh_wsd, get_annotations, tmp_path
):
    sentences = [
        "I clicked the mouse.",
        "Plug the mouse into the laptop.",
        "My mouse needs a battery.",
    ]
    fresh_wsd.add_examples(DEVICE, sentences)
    for text in (*sentences, "She moved the mouse across the screen."):
        assert get_key(fresh_nlp, text, "mouse") == DEVICE
    assert get_key(fresh_nlp, "The cat caught a mouse.", "mouse") == ANIMAL
    assert fresh_wsd.rank(fresh_nlp.make_doc(sentences[0])[3])[0][0].key == DEVICE
    fresh_nlp.to_disk(tmp_path)
    for copy in spacy.load(tmp_path), pickle.loads(pickle.dumps(fresh_nlp)):
        assert get_annotations(copy(sentences[0])) == get_annotations(fresh_nlp(sentences[0]))
        assert get_wsd_component(copy).lexicon.edits.corrections == {DEVICE: sentences}


def test_corrections_of_one_word_coexist_and_the_latest_wins(fresh_nlp, fresh_wsd):
    first, second = "The mouse is on the desk.", "The mouse is on the floor."
    fresh_wsd.add_examples(DEVICE, first)
    fresh_wsd.add_examples(ANIMAL, second)
    assert [get_key(fresh_nlp, text, "mouse") for text in (first, second)] == [DEVICE, ANIMAL]
    fresh_wsd.add_examples(DEVICE, second)
    assert get_key(fresh_nlp, second, "mouse") == DEVICE


def test_examples_correct_a_glossary_sense(fresh_nlp, fresh_wsd):
    fresh_wsd.add_senses([{"key": "code", "term": "bank", "definition": "a group of switches"}])
    text = "She sat on the bank of the river."
    assert get_key(fresh_nlp, text, "bank") != "code"
    fresh_wsd.add_examples("code", text)
    assert fresh_nlp(text)[4]._.sense_info.examples == (text,)


@pytest.mark.parametrize(
    ("key", "sentences", "message"),
    [
        ("mouse%9", ["a mouse"], "got 'mouse%9'"),
        (DEVICE, ["a rat"], "does not contain"),
        (DEVICE, [3], "got int"),
    ],
)
def test_invalid_examples_change_nothing(wsd, key, sentences, message):
    expected = wsd.ensure_loaded()
    with pytest.raises(DataError, match=message):
        wsd.add_examples(key, sentences)
    assert wsd.ensure_loaded() is expected


def test_a_term_and_a_definition_suffice_and_aliases_match(fresh_nlp, fresh_wsd):
    fresh_wsd.add_senses(
        [KUBERNETES, {"word": "zorb", "meaning": "to roll"}, {"word": "zorb", "meaning": "a ball"}]
    )
    senses = fresh_wsd.lexicon.glossary
    assert [(sense.key, sense.pos) for sense in senses] == [
        ("Kubernetes%glossary", "NOUN"),
        ("zorb%glossary", "VERB"),
        ("zorb%glossary:2", "NOUN"),
    ]
    doc = fresh_nlp("We run kubernetes, k8s, KUBE and kube.")
    assert [token.text for token in doc if token._.sense == senses[0].key] == [
        "kubernetes",
        "k8s",
        "KUBE",
    ]


def test_removal_restores_the_model_as_if_the_sense_had_not_been_added(
    nlp, fresh_nlp, fresh_wsd, sprint, get_annotations
):
    text = "The team ran k8s in the last sprint near a bank."
    fresh_wsd.add_senses([{"key": "edge", "term": "bank", "definition": "an edge"}], replace=True)
    fresh_wsd.add_senses([sprint])
    fresh_wsd.remove_senses("edge")
    expected = load_pipeline()
    get_wsd_component(expected).add_senses([sprint])
    assert get_annotations(fresh_nlp(text)) == get_annotations(expected(text))
    with pytest.raises(DataError, match="got 'edge'"):
        fresh_wsd.remove_senses([sprint["key"], "edge"])
    fresh_wsd.remove_senses([sprint["key"]])
    assert get_annotations(fresh_nlp(text)) == get_annotations(nlp(text))


def test_the_glossary_setting_loads_a_file_that_can_be_reloaded(tmp_path):
    path = tmp_path / "terms.csv"
    path.write_text("term,definition\nzorb,a ball\nkubelet,an agent\n")
    nlp = load_pipeline(glossary=str(path))
    assert nlp("a zorb")[1]._.sense_info.gloss == "a ball"
    path.write_text("term,definition\nzorb,a large ball\n")
    get_wsd_component(nlp).add_senses(path)
    nlp.to_disk(tmp_path / "pipeline")
    path.unlink()
    doc = spacy.load(tmp_path / "pipeline")("zorb kubelet")
    assert (doc[0]._.sense_info.gloss, doc[1]._.sense) == ("a large ball", None)


def test_the_modern_glossary_is_opt_in(nlp):
    modern = load_pipeline(glossary="modern")
    assert len(get_wsd_component(modern).lexicon.glossary) >= 300
    text = "Download the app and close the browser tab."
    assert [modern(text)[i]._.sense for i in (2, 7)] == ["app%modern:1", "tab%modern:1"]
    assert nlp(text)[2]._.sense is None
