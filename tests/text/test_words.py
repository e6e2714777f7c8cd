import json
import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_wsd.loading import get_wsd_component
from spacy_wsd.storage.text_files import read_lines
from spacy_wsd.text.tokenization import get_token_texts

SURFACE_KINDS = {
    *"line-hyphen ae-ligature citation glued-punctuation html-tag no-apostrophe".split(),
    *"dropped-g comparative hyphen-noun markup".split(),
}
SENTENCES = [
    "The children played in the garden all day, and nobody called them back.",
    "Prices rose sharply last winter; the central bank didn't turn the offer down.",
    '"Where is the well-known attorney general?" asked Margaret from Washington.',
    "Without water, the mysterious stranger walked (slowly) towards the real estate office.",
]


def normalize_text(nlp, lexicon, text):
    return lexicon.normalize_tokens(get_token_texts(nlp.make_doc(text))).words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a river.[4][5] It", "a river . It"),
        ("a volcano[note 2] and ice[1, 2]", "a volcano and ice"),
        ("a glacier¹ or lake.²† So", "a glacier or lake . So"),
        ('<a href="http://a.org/b-c" id=x>the dog</a>.<br/>Go', "the dog . Go"),
        ("<li>hot</li><li>dog</li>", "hot \n\n dog"),
        ("salt &amp; pepper, don&#39;t", "salt & pepper , do n't"),
        ("if a < b and c > d", "if a < b and c > d"),
        ("**called** _it_ `off` ~~now~~.", "called it off now ."),
        ("see [the river](https://a.org/b_c), ![a map](m.png)", "see the river , a map"),
        ("tired,--too", "tired , -- too"),
        ("a “miracle”—nobody", "a “ miracle ” — nobody"),
        ("the U.S.--its village.--It", "the U.S. -- its village . -- It"),
        ("bank|loan", "bank loan"),
        ("the gar-\r\n  den's gate", "the garden 's gate"),
        ("> a gar-\n> den\n>\n> > next", "a garden \n\n next"),
        ("a dog-\nfriendly hotel", "a dog - friendly hotel"),
        ("a word -\nnothing more", "a word - nothing more"),
        ("# Title\n5 > 3", "Title 5 > 3"),
        ("fishin' and Talkin’ and runnin", "fishing and Talking and running"),
        ("the 'cabin' within Dustin", "the ' cabin ' within Dustin"),
        ("Im sure youve not, dont go", "I 'm sure you 've not , do n't go"),
        ("1,000 at 3:30 a.m. in README.md", "1,000 at 3:30 a.m. in README.md"),
        ("https://a.org/x?y=(1),z snake_case", "https://a.org/x?y=(1),z snake_case"),
    ],
)
def test_words_are_those_of_the_plain_text(nlp, lexicon, text, expected):
    assert normalize_text(nlp, lexicon, text) == expected.split(" ")


@given(st.lists(st.text("ab.-*<>[]()4 \n'|_&;"), max_size=12))
def test_token_ranges_are_sorted_and_words_are_not_empty(lexicon, texts):
    _, words, starts, ends = lexicon.normalize_tokens(texts)
    assert all(words) and len(words) == len(starts) == len(ends)
    assert (starts, ends) == (sorted(starts), sorted(ends))
    assert all(0 <= start < end <= len(texts) for start, end in zip(starts, ends, strict=True))


@pytest.fixture(scope="module")
def markup_benchmark(root):
    return runpy.run_path(str(root / "benchmarks/markup.py"))


@given(
    st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=3), st.randoms(use_true_random=True)
)
def test_markup_changes_no_sense(nlp, markup_benchmark, sentences, random):
    text = " ".join(sentences)
    for editor in markup_benchmark["EDITORS"].values():
        changed_count, total_count = markup_benchmark["count_changes"](
            nlp, text, editor(text, random)
        )
        assert changed_count == 0 < total_count


def test_a_hyphenated_word_has_its_sense_on_both_parts_but_not_on_markup(nlp):
    doc = nlp("> They played in the <b>gar-\n> den</b>.")
    tagged = [token.text for token in doc if (token._.sense or "").startswith("garden%1")]
    assert [text for text in tagged if not text.isspace()] == ["gar-", "den</b"]


def test_rank_and_substitutes_read_through_markup(nlp, wsd):
    doc = nlp.make_doc("She *runs* a bakery by the river.[4]")
    assert wsd.rank(doc[-2])[0][0].lemma == "river"
    assert wsd.substitutes(doc[2], 1) == ["operates"]
    assert wsd.rank(doc[1]) == wsd.substitutes(doc[1]) == []


@pytest.mark.parametrize(("model", "known_failures"), [("nlp", set()), ("large", {"higher"})])
def test_surface_forms_of_real_text(model, known_failures, data_directory, request):
    nlp = request.getfixturevalue(model)
    failures = []
    cases = map(json.loads, read_lines(data_directory / "real-text-cases.jsonl"))
    for case in (case for case in cases if case["kind"] in SURFACE_KINDS):
        doc = nlp(case["text"])
        token = next(token for token in doc if token.idx + len(token) > case["start"])
        keys = [token._.sense or "-"]
        if model == "nlp" and token._.sense:
            keys = [sense.key for sense, _ in get_wsd_component(nlp).rank(token)] + keys
        if not any(key.startswith(tuple(case["accepted"])) for key in keys):
            failures.append(token.text)
    # large reads "flew higher" as an adjective, although the adverb is among its candidates.
    assert set(failures) <= known_failures
