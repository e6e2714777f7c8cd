from random import Random

import pytest

from spacy_wsd.corpora.detokenization import CorpusToken
from spacy_wsd.corpora.fragments import (
    generate_queries,
    make_chat_line,
    make_compound,
    make_headline,
)

SENTENCE = [
    CorpusToken("The", tag="DT"),
    CorpusToken("heavy", ["heavy%3:00:03::"], tag="JJ"),
    CorpusToken("storm", ["storm%1:19:00::"], tag="NN"),
    CorpusToken("sank", ["sink%2:38:01::"], tag="VB"),
    CorpusToken("the", tag="DT"),
    CorpusToken("boats", ["boat%1:06:00::"], tag="NNS"),
    CorpusToken("."),
]


@pytest.mark.parametrize(
    ("make_fragment", "expected"),
    [
        (make_compound, {"storm boats"}),
        (make_headline, {"Heavy storm sinks boats", "Heavy Storm Sinks Boats"}),
        (make_chat_line, {"The heavy storm sank the boats", "the heavy storm sank the boats"}),
        (lambda *arguments: next(generate_queries(*arguments), None), {"heavy storm", "boats"}),
    ],
)
def test_fragments_have_their_genres_form_and_keep_their_labels(make_fragment, expected):
    fragments = list(filter(None, (make_fragment(SENTENCE, Random(seed)) for seed in range(200))))
    assert {" ".join(token.text for token in tokens) for tokens in fragments} == expected
    for token in (token for tokens in fragments for token in tokens if token.text == "boats"):
        assert token.keys == ["boat%1:06:00::"]
