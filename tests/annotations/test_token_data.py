import json
import pickle
from itertools import pairwise

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.matcher import Matcher
from spacy.tokens import Doc, Span

from spacy_wsd import get_sense, get_senses, render, to_records
from spacy_wsd.loading import get_wsd_component, load_pipeline

TEXT = "He picked the heavy box up near the old river bank in New York."
JSON_NAMES = ["sense", "sense_score", "sense_candidates"]


@pytest.fixture(scope="module")
def glossary_nlp():
    nlp = load_pipeline()
    entry = {"key": "ball", "lemma": "zorb", "pos": "NOUN", "gloss": "a large ball"}
    get_wsd_component(nlp).add_senses([entry])
    return nlp


def merge_tokens(doc, *ranges):
    with doc.retokenize() as retokenizer:
        for start, end in ranges:
            retokenizer.merge(doc[start:end])
    return doc


def get_span_tuples(doc):
    return [(span.start_char, span.end_char, span.label_) for span in doc.spans["senses"]]


def get_record_tuples(doc):
    return [(record["start"], record["end"], record["key"]) for record in to_records(doc)]


def test_records_describe_each_span(nlp):
    doc = nlp("They called the meeting off.")
    verb, noun, particle = json.loads(json.dumps(to_records(doc)))
    sense = doc[3]._.sense_info
    fields = {
        name: getattr(sense, name) for name in "key lemma pos gloss synset supersense ili".split()
    }
    assert noun == {
        "id": 2,
        "start": 16,
        "end": 23,
        "text": "meeting",
        "score": doc[3]._.sense_score,
        **fields,
    }
    assert (verb["id"], particle["id"], particle["text"]) == (1, 1, "off")


@pytest.mark.parametrize("is_merged_first", [True, False])
def test_a_merged_phrase_takes_the_sense_of_its_head(nlp, is_merged_first):
    expected = nlp(TEXT)
    ranges = (2, 5), (7, 11), (12, 14)
    if is_merged_first:
        doc = nlp(merge_tokens(nlp.make_doc(TEXT), *ranges))
    else:
        doc = merge_tokens(nlp(TEXT), *ranges)
    texts = ["picked", "the heavy box", "up", "the old river bank", "New York"]
    keys = [expected[i]._.sense for i in (1, 4, 5, 10, 12)]
    assert [(span.text, span.label_) for span in doc.spans["senses"] if span.text in texts] == list(
        zip(texts, keys, strict=True)
    )
    assert doc[2]._.sense_candidates == expected[4]._.sense_candidates
    assert get_wsd_component(nlp).rank(doc[2])[0][0].lemma == "box"


def test_a_merged_phrase_whose_head_has_no_sense_has_none(nlp):
    assert nlp(merge_tokens(nlp.make_doc("I saw the big zorble."), (2, 5)))[2]._.sense is None
    assert merge_tokens(nlp("I saw the big zorble."), (2, 5))[2]._.sense is None


def test_a_split_token_keeps_its_sense_on_the_pieces_of_the_lemma(nlp):
    doc = nlp(Doc(nlp.vocab, ["the old giraffes", "in", "New York"]))
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[0], ["the", " old ", "giraffes"], [(doc[0], 2)] * 3)
        retokenizer.split(doc[2], ["New ", "York"], [(doc[2], 1)] * 2)
    assert [span.text for span in doc.spans["senses"]] == ["giraffes", "New York"]


@given(st.sets(st.integers(1, 14), max_size=8), st.booleans())
def test_every_view_agrees_after_any_merge(nlp, boundaries, is_deserialized):
    doc = nlp(TEXT)
    if is_deserialized:
        doc = Doc(nlp.vocab).from_bytes(doc.to_bytes())
    bounds = [0, *sorted(boundaries), len(doc)]
    merge_tokens(doc, *list(pairwise(bounds))[::2])
    records = get_record_tuples(doc)
    assert render(doc).count('class="wsd-word"') == len(records)
    tagged = [(token.i, token._.sense) for token in doc if token._.sense]
    assert tagged == [(token.i, span.label_) for span in doc.spans["senses"] for token in span]
    assert get_span_tuples(doc) == records
    assert get_record_tuples(Doc(nlp.vocab).from_json(doc.to_json(JSON_NAMES))) == records


def test_merge_components_of_a_full_pipeline():
    host = pytest.importorskip("en_core_web_sm").load()
    host.add_pipe("wsd")
    host.add_pipe("merge_entities")
    doc = host("Last Tuesday the United States sold a giraffe to New York.")
    assert [span.text for span in doc.spans["senses"]][-3:] == ["sold", "giraffe", "New York"]


def test_concatenation_slicing_and_json_keep_ids_and_glossary_senses(glossary_nlp):
    doc = glossary_nlp("He picked the zorb up.")
    joined = Doc.from_docs([doc, doc.copy()])
    assert [record["id"] for record in to_records(joined)] == [1, 2, 1, 3, 4, 3]
    assert joined[9]._.sense_info.gloss == "a large ball"
    assert len({span.id for span in joined.spans["senses"]}) == 4
    restored = Doc(doc.vocab).from_json(json.loads(json.dumps(joined.to_json(JSON_NAMES))))
    assert to_records(restored) == to_records(joined)
    assert restored[3]._.sense_info == doc[3]._.sense_info
    assert len({span.id for span in restored.spans["senses"]}) == 4
    part = joined[6:].as_doc(copy_user_data=True)
    assert render(part) == render(doc)
    assert to_records(pickle.loads(pickle.dumps(part))) == to_records(doc)


def test_an_empty_doc_converts_to_json(nlp):
    assert to_records(Doc(nlp.vocab).from_json(nlp("").to_json(JSON_NAMES))) == []


def test_reading_attributes_keeps_gold_spans(nlp):
    doc = nlp.make_doc("a river bank")
    doc.spans["senses"] = [Span(doc, 2, 3, "gold")]
    doc[1]._.sense = "river%1:17:00::"
    assert [token._.sense_key for token in doc] == ["", "river%1:17:00::", ""]
    assert [span.label_ for span in doc.spans["senses"]] == ["gold"]


def test_a_corrected_sense_reaches_records_and_the_page(nlp):
    doc = nlp("a river bank")
    doc[2]._.sense = "bank%1:14:00::"
    assert to_records(doc)[-1]["synset"] == "depository_financial_institution.n.01"


@pytest.mark.parametrize(
    "pattern",
    [
        {"sense_key": "giraffe%1:05:00::"},
        {"synset": {"IN": ["giraffe.n.01"]}},
        {"supersense": "noun.animal"},
        {"hypernyms": {"IS_SUPERSET": ["animal.n.01"]}},
    ],
)
def test_matcher_and_entity_ruler_accept_the_string_attributes(nlp, pattern):
    doc = nlp("The giraffe ate a banana.")
    matcher = Matcher(nlp.vocab)
    matcher.add("match", [[{"_": pattern}]])
    assert [span.text for span in matcher(doc, as_spans=True)] == ["giraffe"]
    ruler = spacy.blank("en", vocab=nlp.vocab).add_pipe("entity_ruler")
    ruler.add_patterns([{"label": "ANIMAL", "pattern": [{"_": pattern}]}])
    assert [span.text for span in ruler(doc).ents] == ["giraffe"]
    assert (doc[0]._.sense_key, doc[0]._.synset, doc[0]._.hypernyms) == ("", "", [])


def test_span_sense_is_set_only_for_a_whole_expression_or_part(nlp):
    doc = nlp(TEXT)
    assert all(span._.sense == span.label_ for span in doc.spans["senses"])
    assert doc[1:6]._.sense == doc[1]._.sense
    assert [span._.sense for span in (doc[12:13], doc[13:14], doc[3:5], doc[:1], doc[1:1])] == [
        None
    ] * 5


def test_lookup_needs_no_pipeline():
    sense = get_sense("paris%1:15:00::")
    assert sense.hypernyms[0] == sense.synset
    assert sense.is_a("city.n.01") and not sense.is_a("animal.n.01")
    assert get_sense("bank%1:17:01::").count == 25
    assert get_sense("bank") is None
    assert {sense.lemma for sense in get_senses("leaves")} == {"leaf", "leave"}
    assert {sense.lemma for sense in get_senses("took off", "VERB")} == {"take off"}
    assert get_senses("zorble") == []
