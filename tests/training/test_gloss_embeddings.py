import pytest

from spacy_wsd.training.gloss_embeddings import _embed_synsets, impute_embeddings

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")


def test_strong_embeddings_are_kept_where_known_and_estimated_elsewhere():

    torch.manual_seed(0)
    weak = torch.randn(500, 4)
    # The strong encoder sees the same four qualities, in other proportions.
    truth = torch.nn.functional.normalize(weak @ torch.randn(4, 9))
    indices = torch.arange(0, 500, 2)
    rows = impute_embeddings(truth[indices], indices, weak)
    errors = (rows @ rows.T - truth @ truth.T).abs()
    assert rows.shape == weak.shape
    assert errors[indices][:, indices].max() < 1e-4
    assert errors.mean() < 0.05


def test_embeddings_in_bfloat16_agree_with_floats(create_tiny_encoder, tmp_path, monkeypatch):
    from spacy_wsd.corpora.wordnet import Synset

    encoder = create_tiny_encoder("bert")[1]
    definitions = ["sloping land beside water", "a firm that lends money", "a long ridge"]
    synsets = [Synset("NOUN", "n", 0, 0, ["bank"], text, [], []) for text in definitions]

    def embed_synsets(has_bfloat16):
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_bfloat16})
        return _embed_synsets(synsets, encoder, tmp_path / str(has_bfloat16))

    exact = embed_synsets(False)
    assert 0 < (embed_synsets(True) - exact).norm() < 0.1 * exact.norm()
