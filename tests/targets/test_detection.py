import pytest

from spacy_wsd.lexicon.candidates import NO_SENSE
from spacy_wsd.targets.detection import find_targets


def find_lemmas(words, lexicon):
    """Return the candidate lemmas of each target."""
    return {
        target.tokens: {lexicon.inventory.get_lemma(s) for s in target.candidates.sense_ids[1:]}
        for target in find_targets(words, lexicon)
    }


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("saw", {"saw", "see"}),
        ("leaves", {"leaf", "leave"}),
        ("better", {"better", "good", "well"}),
        ("bed", {"bed"}),
        ("boss", {"boss"}),
        ("blogged", {"blog"}),
        ("CAFÉS", {"cafe"}),
        ("sea\u00adshore", {"seashore"}),
        ("attorneys general", {"attorney_general"}),
        ("mothers-in-law", {"mother-in-law"}),
    ],
)
def test_a_token_has_the_senses_of_its_base_forms(lexicon, word, expected):
    assert find_lemmas([word], lexicon) == {(0,): expected}


@pytest.mark.parametrize(
    ("text", "tokens", "lemma"),
    [
        ("attorneys general", (0, 1), "attorney_general"),
        ("made up her mind", (0, 1, 2, 3), "make_up_one's_mind"),
        ("well - known", (0, 1, 2), "well-known"),
        ("turned the whole offer down", (0, 4), "turn_down"),
        ("hot \n dog", (0, 1, 2), "hot_dog"),
    ],
)
def test_multiwords_are_found_beside_their_parts(lexicon, text, tokens, lemma):
    lemmas_by_tokens = find_lemmas(text.split(" "), lexicon)
    assert lemma in lemmas_by_tokens[tokens]
    assert (0,) in lemmas_by_tokens


@pytest.mark.parametrize("text", ["hot \n\n dog", "turned , looking down", "hotter dogs", "a part"])
def test_no_multiword_crosses_a_break_or_has_two_inflections(lexicon, text):
    assert all(len(tokens) == 1 for tokens in find_lemmas(text.split(" "), lexicon))


def test_no_sense_is_always_the_first_candidate(lexicon):
    targets = find_targets(["He", "took", "it", "up", "in", "New", "York"], lexicon)
    assert {target.candidates.sense_ids[0] for target in targets} == {NO_SENSE}
