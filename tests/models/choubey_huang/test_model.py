import pickle

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Span
from spacy.training import Example
from thinc.api import Adam

from spacy_wsd import DataError, ModelError, WsdError
from spacy_wsd.architectures import CHOUBEY_HUANG_VARIANTS
from spacy_wsd.loading import get_wsd_component, load_pipeline
from spacy_wsd.models.choubey_huang.texts import split_sentences
from spacy_wsd.targets.detection import find_targets
from spacy_wsd.targets.types import Passage

RIVER, MONEY = "bank%1:17:01::", "bank%1:14:00::"
TEXTS = ["They rowed to the bank of the river.", "She asked at the bank for a loan."]
VECTORS = {"@architectures": "spacy_wsd.StaticVectors.v1"}
CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 16,
    "depth": 1,
    "embed_size": 200,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": False,
    "pretrained_vectors": None,
}


def create_transformer_config(directory, **tokenizer_config):
    pytest.importorskip("spacy_transformers")
    return {
        "@architectures": "spacy-transformers.Tok2VecTransformer.v3",
        "name": directory,
        "tokenizer_config": tokenizer_config,
        "get_spans": {"@span_getters": "spacy-transformers.doc_spans.v1"},
        "pooling": {"@layers": "reduce_mean.v1"},
    }


def create_untrained_pipeline(tok2vec, variant="gloss_example"):
    spacy.util.fix_random_seed(0)
    model = {"tok2vec": tok2vec, "variant": variant, "width": 8, "attention_width": 4}
    return load_pipeline(model={"@architectures": "spacy_wsd.Paper.v1", **model})


def train_pipeline(nlp, examples, **settings):
    nlp.config["initialize"]["components"]["wsd"] = settings
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.03)
    for _ in range(60):
        nlp.update(examples[:4], sgd=optimizer)
    return nlp


def get_best_keys(nlp):
    wsd = get_wsd_component(nlp)
    return [wsd.rank(nlp.make_doc(text)[4], "bank", "NOUN")[0][0].key for text in TEXTS]


@pytest.fixture(scope="module")
def glove(tmp_path_factory, run_python):
    """A GloVe text file, which has no header, as a pipeline."""
    directory = tmp_path_factory.mktemp("glove")
    words = "they she rowed asked to at the bank of for river loan money land water".split()
    rows = np.random.default_rng(0).normal(size=(len(words), 6)).round(3)
    lines = (" ".join([word, *map(str, row)]) for word, row in zip(words, rows, strict=True))
    (directory / "glove.txt").write_text("\n".join(lines))
    run_python(
        "-m", "spacy", "init", "vectors", "en", directory / "glove.txt", directory / "vectors"
    )
    return str(directory / "vectors")


@pytest.mark.parametrize("variant", CHOUBEY_HUANG_VARIANTS)
def test_each_variant_overfits_saves_and_tags_raw_text(
    variant, glove, build_bank_examples, get_annotations, tmp_path
):
    nlp = create_untrained_pipeline(VECTORS, variant)
    nlp.config["initialize"]["vectors"] = glove
    train_pipeline(nlp, build_bank_examples(nlp))
    assert [nlp(text)[4]._.sense for text in TEXTS] == [RIVER, MONEY]
    assert nlp(TEXTS[0])[3]._.sense is None
    nlp.to_disk(tmp_path)
    for copy in spacy.load(tmp_path), load_pipeline(tmp_path), pickle.loads(pickle.dumps(nlp)):
        assert get_annotations(copy(TEXTS[1])) == get_annotations(nlp(TEXTS[1]))


def test_a_tok2vec_with_weights_learns_and_an_unseen_word_gets_the_first_sense(build_bank_examples):
    nlp = create_untrained_pipeline(CNN)
    examples = build_bank_examples(nlp)
    nlp.initialize(lambda: examples)
    before = get_wsd_component(nlp).to_saved_model().files["tok2vec.safetensors"]
    nlp.update(examples)
    assert get_wsd_component(nlp).to_saved_model().files["tok2vec.safetensors"] != before
    assert get_best_keys(train_pipeline(nlp, examples)) == [RIVER, MONEY]
    assert get_best_keys(load_pipeline().from_bytes(nlp.to_bytes())) == [RIVER, MONEY]
    ranking = get_wsd_component(nlp).rank(nlp.make_doc("Click the mouse button")[2], pos="NOUN")
    assert [sense.synset for sense, _ in ranking[:2]] == ["mouse.n.01", "shiner.n.01"]
    assert not nlp("").spans["senses"]
    doc = nlp.make_doc("a mouse")
    doc.spans["senses"] = [Span(doc, 1, 2, "mouse%1:06:00::")]
    with pytest.raises(DataError, match="'mouse' was not in the data that initialized"):
        nlp.update([Example(doc, doc)])


def test_a_transformer_is_cached_in_training_only(
    create_tiny_encoder, build_bank_examples, tmp_path
):
    nlp = create_untrained_pipeline(create_transformer_config(create_tiny_encoder("bert")[1]))
    train_pipeline(nlp, build_bank_examples(nlp), cache=str(tmp_path / "cache"))
    nlp.to_disk(tmp_path / "pipeline")
    sizes = {path: path.stat().st_size for path in (tmp_path / "cache").iterdir()}
    loaded = spacy.load(tmp_path / "pipeline")
    assert get_best_keys(loaded) == [RIVER, MONEY]
    assert sizes and sizes == {path: path.stat().st_size for path in sizes}


def test_bad_settings_name_their_cause(build_bank_examples):
    with pytest.raises(WsdError, match="word_specific"):
        create_untrained_pipeline(VECTORS, "glosses")
    nlp = create_untrained_pipeline(VECTORS)
    with pytest.raises(ModelError, match="no word vectors"):
        train_pipeline(nlp, build_bank_examples(nlp))


def test_a_transformer_may_not_bring_code(build_bank_examples):
    nlp = create_untrained_pipeline(create_transformer_config("directory", trust_remote_code=True))
    with pytest.raises(ModelError, match="may not run code"):
        train_pipeline(nlp, build_bank_examples(nlp))


@given(st.lists(st.sampled_from(["bank", "run", "of", ".", " ", "\n\n", "?"]), max_size=250))
def test_every_candidate_is_in_one_sentence_at_its_word(lexicon, words):
    passage = Passage(words, find_targets(words, lexicon))
    rows = np.arange(len(passage.pairs.sense_ids))
    sentences = list(split_sentences(passage, rows))
    assert [row for sentence in sentences for row in sentence.pair_indices] == rows.tolist()
    found = [s.words[location] for s in sentences for location in s.word_indices]
    assert found == [words[passage.targets[i].tokens[0]] for i in passage.pairs.target_indices]
    assert not any("." in sentence.words[:-1] for sentence in sentences)
