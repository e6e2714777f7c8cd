import pickle

import numpy as np
import pytest
import spacy

from spacy_wsd import ModelError
from spacy_wsd.loading import get_wsd_component, load_pipeline
from spacy_wsd.models.substitution.model import list_related_lemmas
from spacy_wsd.targets.detection import build_given_target
from spacy_wsd.targets.types import Passage

pytest.importorskip("torch")
pytest.importorskip("sklearn")


def train_pipeline(fit, build_bank_examples, **settings):
    model = {"@architectures": "spacy_wsd.Substitution.v1", "fit": str(fit), **settings}
    nlp = load_pipeline(model=model)
    nlp.initialize(lambda: build_bank_examples(nlp))
    return nlp


@pytest.fixture(params=["gru", "mlm"])
def fit(request, gru, create_tiny_encoder, tmp_path):
    if request.param == "mlm":
        return create_tiny_encoder("bert")[1]
    ((name, content),) = gru.to_files().items()
    (tmp_path / name).write_bytes(content)
    return tmp_path / name


def test_svm_learns_and_the_pipeline_saves_loads_and_tags_raw_text(
    fit, build_bank_examples, get_annotations, sprint, tmp_path
):
    nlp = train_pipeline(fit, build_bank_examples)
    wsd = get_wsd_component(nlp)
    assert list(wsd.sense_model.svms) == [("bank", "NOUN")]
    nlp.to_disk(tmp_path / "saved")
    for copy in (load_pipeline(tmp_path / "saved"), pickle.loads(pickle.dumps(nlp))):
        for example in build_bank_examples(nlp)[:2]:
            doc = copy(example.text)
            assert doc[4]._.sense == example.reference.spans["senses"][0].label_
            assert doc[3]._.sense is None
            assert get_annotations(doc) == get_annotations(nlp(example.text))
    assert get_annotations(spacy.load(tmp_path / "saved")("")) == ([], [])
    with pytest.raises(ModelError, match="takes no new senses"):
        wsd.add_senses([sprint])
    with pytest.raises(ModelError, match="Substitution models train in"):
        nlp.update(build_bank_examples(nlp))


def test_pretrained_model_chooses_without_labels_and_ranks_substitutes_by_fit(
    data_directory, build_bank_examples
):
    nlp = train_pipeline(
        "google-bert/bert-base-uncased", build_bank_examples, examples_per_word=0, order_weight=0.0
    )
    wsd = get_wsd_component(nlp)
    for text, is_fish in [
        ("We grilled the bass and the trout for dinner.", True),
        ("He plays the bass and the cello in a band.", False),
    ]:
        (best, _), *_ = wsd.rank(nlp.make_doc(text)[3], "bass", "NOUN")
        assert (best.supersense in ("noun.food", "noun.animal")) == is_fish
    token = nlp.make_doc("She runs a bakery.")[1]
    assert wsd.substitutes(token)[0] == "operates"
    passage = Passage(
        [t.text for t in token.doc],
        [build_given_target(["", "runs"], [1], None, None, wsd.lexicon)],
    )
    manage, swim, unknown = wsd.sense_model.score_substitutes(
        passage, ["manage", "swim", "zorble"], "VERB"
    )
    assert 1 > manage > swim == unknown > 0


def test_relatives_are_synonyms_antonyms_and_sisters(lexicon):

    found = list_related_lemmas(lexicon.find_sense_id("buy%2:40:00::"), lexicon.inventory)
    assert {"purchase", "sell", "borrow"} <= set(found)
    assert not {"buy", "bribe"} & set(found)


def test_classifier_keeps_the_words_that_separate_the_senses():
    from spacy_wsd.models.substitution.classifiers import train_classifier

    senses = np.tile([7, 8, 9], 30)
    fits = np.random.default_rng(0).uniform(0.4, 0.5, (90, 1000))
    fits[:, -30:] += 0.4 * (np.tile([7, 8, 9], 10) == senses[:, None])
    svm = train_classifier(fits, senses, list(map(str, range(1000))))
    columns = list(map(int, svm.features))
    assert len(columns) == 300 and set(range(970, 1000)) <= set(columns)
    assert (svm.sense_ids[svm.compute_margins(fits[:, columns]).argmax(1)] == senses).all()


def test_a_missing_fit_file_names_the_command(build_bank_examples):
    with pytest.raises(ModelError, match="train-fit"):
        train_pipeline("absent.safetensors", build_bank_examples)
