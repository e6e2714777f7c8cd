import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_wsd.lexicon.candidates import NO_CANDIDATES
from spacy_wsd.models.windows import WINDOW_SIZE
from spacy_wsd.targets.types import Passage, Target

WORDS = ["bank", "river", ".", "antidisestablishmentarianism", "=" * 50, "\n\n", " "]


@given(st.lists(st.tuples(st.sampled_from(WORDS), st.integers(1, 70)), max_size=20))
def test_windows_fit_and_hold_each_target_once_with_its_own_piece(wsd, runs):
    words = [word for word, repeats in runs for _ in range(repeats)]
    chosen = [i for i, word in enumerate(words) if word in ("bank", "river")]
    window_splitter = wsd.sense_model.window_splitter
    windows = list(
        window_splitter.split_passage(Passage(words, [Target((i,), NO_CANDIDATES) for i in chosen]))
    )
    pieces = [piece for window in windows for piece in window.piece_ids[window.first_piece_indices]]
    assert list(map(window_splitter.tokenizer.id_to_token, pieces)) == [words[i] for i in chosen]
    for window in windows:
        assert len(window.piece_ids) == len(window.case_ids) <= WINDOW_SIZE
        assert np.allclose(window.pooling.sum(1), 1)


def test_windows_end_with_sentences_where_they_can(wsd):
    words = ["the", "bank", "is", "now", "closed", "for", "good", "."] * 40
    targets = [Target((i,), NO_CANDIDATES) for i in range(len(words))]
    windows = wsd.sense_model.window_splitter.split_passage(Passage(words, targets))
    assert [len(window.piece_ids) - 2 for window in windows] == [120, 120, 80]
