import numpy as np
import pytest

pytest.importorskip("torch")

from spacy_wsd.architectures import convert_to_pytorch
from spacy_wsd.targets.detection import build_passage
from spacy_wsd.targets.training_targets import build_labelled_passages
from spacy_wsd.training.adaptation.example_mixing import (
    MixingWeights,
    collect_examples,
    mix_examples,
)
from spacy_wsd.training.adaptation.soft_labels import label_for_replay, label_fragments
from spacy_wsd.training.adaptation.trainer import train_on_soft_labels

VERB = "dog%2:38:00::"


@pytest.fixture
def passages(nlp, lexicon):
    doc = nlp.make_doc("dog")
    doc.spans["senses"] = [doc.char_span(0, 3, VERB)]
    return build_labelled_passages([doc], lexicon)


def test_mixing_changes_only_the_synsets_that_have_examples(wsd, lexicon, passages):
    table, inventory = wsd.sense_model.table, lexicon.inventory
    statistics = collect_examples(wsd.sense_model, passages, inventory)
    mixed = mix_examples(table, statistics, inventory, MixingWeights(1.0, 1.0, 1.0))
    sense_id = lexicon.find_sense_id(VERB)
    is_changed = (mixed.vectors != table.vectors * table.scales[:, None]).any(1)
    assert np.flatnonzero(is_changed).tolist() == [inventory.synset_ids[sense_id]]
    assert np.argmax(mixed.biases - table.biases) == sense_id


def test_replay_labels_do_not_depend_on_a_final_period(nlp, wsd, lexicon):
    passages = [build_passage(nlp.make_doc(t), lexicon) for t in ("so I want it", "so I want it.")]
    first, second = label_for_replay(wsd.sense_model, wsd.sense_model.table, passages)
    assert first.passage.words == ["so", "I", "want", "it"]
    assert first.probabilities == pytest.approx(second.probabilities)


@pytest.mark.slow
def test_training_on_a_fragment_corrects_its_part_of_speech(wsd, lexicon, passages, tmp_path):
    model = convert_to_pytorch(wsd.to_saved_model(), lexicon.inventory)

    def get_best_sense_id():
        return passages[0].pairs.sense_ids[model.compute_logits(passages)[0].argmax()]

    assert get_best_sense_id() != lexicon.find_sense_id(VERB)
    examples = list(label_fragments(wsd.sense_model, passages, lexicon))
    train_on_soft_labels(model, examples, 12, 0, tmp_path / "progress.pt")
    assert get_best_sense_id() == lexicon.find_sense_id(VERB)
