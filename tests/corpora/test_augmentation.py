from random import Random

from hypothesis import given
from hypothesis import strategies as st

from spacy_wsd.corpora.augmentation import generate_passages, split_particles
from spacy_wsd.corpora.detokenization import CorpusToken, Document, build_labelled_doc


def collect_word_orders(tagged):
    sentence = [CorpusToken("turned down", ["key"], "1", tag="VB")]
    sentence += [
        CorpusToken(text, tag=tag) for text, tag in (word.split("/") for word in tagged.split())
    ]
    return {" ".join(i.text for i in split_particles(sentence, Random(seed))) for seed in range(20)}


def test_a_particle_moves_only_behind_a_whole_object():
    assert collect_word_orders("the/DT offer/NN") == {
        "turned down the offer",
        "turned the offer down",
    }
    assert collect_word_orders("the/DT offer/NN of/IN help/NN") == {"turned down the offer of help"}


@given(st.lists(st.integers(1, 150), max_size=12), st.randoms())
def test_passages_keep_every_word_and_label(nlp, lengths, random):
    sentences = [
        [CorpusToken(f"w{i}x{j}", [f"w{i}x{j}"]) for j in range(n)] for i, n in enumerate(lengths)
    ]
    document = Document("name", sentences)
    docs = [
        build_labelled_doc(nlp, tokens, "name")[0] for tokens in generate_passages(document, random)
    ]
    spans = [(span.text.lower(), span.label_) for doc in docs for span in doc.spans["senses"]]
    assert spans == [(token.text, token.text) for token in document.tokens]
