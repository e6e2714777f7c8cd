import pytest
import spacy
from spacy.tokens import Doc

from spacy_wsd.experiments.contrastive import build_sense_examples
from spacy_wsd.lexicon.candidates import NO_CANDIDATES
from spacy_wsd.targets.training_targets import build_labelled_passages
from spacy_wsd.targets.types import Passage, Target

torch = pytest.importorskip("torch")


def test_split_terms_equal_a_highway_layer_over_context_and_word(gru):
    words = "They rowed unknown to the bank of river".split()
    left, right, others, candidates = (
        gru.vectors[gru.look_up_words(text.split())]
        for text in (
            "rowed unknown to the",
            "unknown unknown river of",
            "they rowed to the of river",
            "shore fund",
        )
    )
    context = torch.cat([gru.left(left)[0][-1], gru.right(right)[0][-1], others.mean(0)])
    inputs = torch.cat([context.expand(2, -1), candidates], 1)
    weight = torch.cat([gru.context_terms.weight, gru.word_terms.weight], 1)
    gate, transform = (inputs @ weight.T + gru.context_terms.bias).chunk(2, 1)
    highway = gate.sigmoid() * transform.relu() + (1 - gate.sigmoid()) * inputs
    contexts = gru.encode_contexts([Passage(words, [Target((5,), NO_CANDIDATES)])])
    scores = gru.score_substitutes(contexts, gru.encode_lemmas(["shore", "fund"], "NOUN"))
    torch.testing.assert_close(scores, gru.output(highway).sigmoid().T)
    assert gru.has_lemma("Shore", "NOUN") and not gru.has_lemma("unknown", "NOUN")


def test_contrastive_training_learns_which_word_belongs(gru, monkeypatch):
    from spacy_wsd.experiments import contrastive

    nlp = spacy.blank("en")
    docs = [
        Doc(nlp.vocab, words, lemmas=words, pos=["X", "X", "X", pos])
        for text, pos in [
            ("rowed to the shore", "NOUN"),
            ("asked for a loan", "NOUN"),
            ("the river they rowed", "VERB"),
        ]
        for words in [text.split()] * 400
    ]
    examples = contrastive.build_text_examples(nlp, docs, gru)
    nouns = set(gru.look_up_words(["shore", "loan"]).tolist())
    assert set(examples.words[:800].flatten().tolist()) == nouns
    monkeypatch.setattr(contrastive, "_BATCH_SIZE", 8)
    monkeypatch.setattr(contrastive, "_LEARNING_RATE", 0.03)
    contrastive.train_contrastively(gru, examples)
    assert contrastive.compute_accuracy(gru, examples) == 100


def test_supervised_contrasts_set_the_right_senses_substitutes_against_the_others(
    gru, nlp, lexicon, build_bank_examples
):

    words = build_sense_examples(
        build_labelled_passages([e.reference for e in build_bank_examples(nlp)[::2]], lexicon),
        lexicon,
        gru,
    ).words
    assert set(words[:, 0].tolist()) <= set(gru.look_up_words(["coast", "slope"]).tolist())
    assert words[:, 1:].unique().tolist() == gru.look_up_words(["treasury"]).tolist()
