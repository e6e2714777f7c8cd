import numpy as np
import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example
from thinc.api import Adam

from spacy_wsd import ModelError
from spacy_wsd.corpora.docbins import write_docs
from spacy_wsd.loading import get_wsd_component, load_pipeline
from spacy_wsd.models.hub_encoder import HubEncoder
from spacy_wsd.targets.detection import build_passage

torch = pytest.importorskip("torch")


def create_windows(*lengths):
    return [torch.randint(5, 1000, (length,)) for length in lengths]


@pytest.mark.parametrize("model_type", ["bert", "roberta"])
def test_backbone_gives_the_mean_of_the_layers_that_transformers_gives(
    create_tiny_encoder, model_type
):
    from spacy_wsd.models.pytorch.backbone import Backbone, estimate_input_means

    model, directory = create_tiny_encoder(model_type)
    sample = create_windows(7, 128, 3)
    layers = [model(w[None], output_hidden_states=True).hidden_states for w in sample]
    expected = torch.cat([(states[1][0] + states[2][0]) / 2 for states in layers])
    source = estimate_input_means(HubEncoder(directory, "main", 1, 2), sample)
    torch.testing.assert_close(Backbone(source, int8=False)(sample), expected, atol=1e-4, rtol=0)
    assert 0 < (Backbone(source, int8=True)(sample) - expected).std() < 0.05 * expected.std()


def test_cache_encodes_each_window_once_across_runs(create_tiny_encoder, tmp_path):
    from spacy_wsd.models.pytorch.backbone import Backbone
    from spacy_wsd.models.pytorch.caches import StateCache

    backbone = Backbone(HubEncoder(create_tiny_encoder("bert")[1], "main", 3, 3), int8=False)
    sample = create_windows(5, 100, 128, 128, 128, 9)
    expected = backbone(sample)
    encoded = []
    backbone.register_forward_pre_hook(lambda _, inputs: encoded.extend(map(len, inputs[0])))
    StateCache(backbone, tmp_path).add_windows(sample[:2] * 2)
    torch.testing.assert_close(StateCache(backbone, tmp_path)(sample), expected, atol=5e-3, rtol=0)
    assert sorted(encoded) == sorted(map(len, sample))


@pytest.fixture
def examples(build_bank_examples, nlp):
    """Sentences with one label, and phrases whose labels are dense enough to tune on."""
    examples = build_bank_examples(nlp)
    phrases = [example.reference[4:5].as_doc() for example in examples[:2]]
    for phrase, example in zip(phrases, examples, strict=False):
        phrase.spans["senses"] = [Span(phrase, 0, 1, example.reference.spans["senses"][0].label_)]
    return examples + [Example(nlp.make_doc(phrase.text), phrase) for phrase in phrases]


@pytest.fixture
def train_pipeline(create_tiny_encoder, lexicon, tmp_path):
    glosses = np.random.default_rng(0).normal(0, 0.1, (lexicon.inventory.synset_count, 8))
    np.save(tmp_path / "glosses.npy", glosses.astype(np.float16))
    model = {"@architectures": "spacy_wsd.FrozenCorrespondence.v1", "width": 8}
    model |= {"encoder": create_tiny_encoder("bert")[1], "first_layer": 2, "depth": 3}
    model |= {"gloss_dropout": 0.1, "unseen_weight": 0.5, "frozen_steps": 2}
    files = {"glosses": tmp_path / "glosses.npy", "cache": tmp_path / "states"}

    def train_pipeline(examples, steps, rank, progress=None):
        """Return the pipeline, and each step's loss."""
        torch.manual_seed(0)
        nlp = load_pipeline(model=model | {"rank": rank})
        get_wsd_component(nlp).initialize(lambda: examples, nlp=nlp, progress=progress, **files)
        optimizer = Adam(0.0005)
        return nlp, [nlp.update(examples, sgd=optimizer, drop=0.1)["wsd"] for _ in range(steps)]

    return train_pipeline


def test_an_interrupted_run_ends_as_an_uninterrupted_one(
    train_pipeline, examples, tmp_path, monkeypatch
):
    monkeypatch.setattr("spacy_wsd.models.pytorch.checkpoints.CHECKPOINT_INTERVAL", 4)
    uninterrupted, losses = train_pipeline(examples, 7, rank=2)
    train_pipeline(examples, 5, rank=2, progress=tmp_path / "progress")
    resumed, resumed_losses = train_pipeline(examples, 7, rank=2, progress=tmp_path / "progress")
    assert resumed_losses == [0] * 4 + losses[4:]
    assert (
        get_wsd_component(resumed).to_saved_model()
        == get_wsd_component(uninterrupted).to_saved_model()
    )
    for others, rank in (examples[1:], 2), (examples, 1):
        assert all(train_pipeline(others, 1, rank, progress=tmp_path / "progress")[1])


@pytest.mark.parametrize("rank", [0, 2])
def test_model_trains_exports_and_saves_only_its_own_weights(
    train_pipeline, examples, rank, tmp_path
):
    from spacy_wsd.training.export import export_pipeline

    nlp, _ = train_pipeline(examples, 30, rank)
    nlp.to_disk(tmp_path / "checkpoint")
    write_docs([example.reference for example in examples], tmp_path / "dev.spacy")
    export_pipeline(tmp_path / "checkpoint", tmp_path / "dev.spacy", 20).to_disk(
        tmp_path / "exported"
    )
    exported = spacy.load(tmp_path / "exported")
    assert not get_wsd_component(exported).sense_model.is_trainable
    for example in examples[:2]:
        assert exported(example.text)[4]._.sense == example.reference.spans["senses"][0].label_
    assert (tmp_path / "exported/wsd/reader.safetensors").stat().st_size < 100_000
    updates = HubEncoder.from_files(get_wsd_component(exported).to_saved_model().files).lora_weights
    assert [update.compute_delta().any() for update in updates.values()] == [True] * (
        15 if rank else 0
    )
    passages = [build_passage(examples[0].predicted, get_wsd_component(nlp).lexicon)]
    (trained,), (logits,) = (
        get_wsd_component(p).sense_model.compute_logits(passages) for p in (nlp, exported)
    )
    assert np.corrcoef(trained, logits)[0, 1] > 0.99


def test_other_kinds_of_encoder_and_damaged_weights_are_named(create_tiny_encoder, tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(ModelError, match="expected a BERT or RoBERTa model, got 'gpt2'"):
        HubEncoder(str(tmp_path), "main", 1, 1).load_int8_arrays()
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    (tmp_path / "model.safetensors").write_bytes(b"junk")
    with pytest.raises(ModelError, match=r"model\.safetensors: cannot be loaded"):
        HubEncoder(str(tmp_path), "main", 1, 1).load_int8_arrays()
