import numpy as np
import pytest
from spacy.vocab import Vocab

WORDS = "they rowed to the bank of river she asked at for a loan slope coast shore fund treasury"


@pytest.fixture
def gru():
    """An untrained GRU fit function over a few random vectors."""
    torch = pytest.importorskip("torch")
    from spacy_wsd.models.substitution.gru import GruSubstituteModel

    torch.manual_seed(0)
    vocab, random = Vocab(), np.random.default_rng(0)
    for word in WORDS.split():
        vocab.set_vector(word, random.normal(size=6).astype("f"))
    return GruSubstituteModel.from_vocab(vocab, 5)
