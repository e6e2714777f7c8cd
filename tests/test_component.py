import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_wsd import WsdError
from spacy_wsd.errors import ModelError
from spacy_wsd.loading import get_wsd_component, load_pipeline

TEXT = "She sat on the bank of the river. They called the well-known attorneys general back."
TEXTS = [TEXT, "", "The geese flew south.", "Interest rates rose. " * 60, "!"]


def test_sets_every_attribute(nlp):
    doc = nlp("She sat on the bank of the river.")
    bank = doc[4]._
    assert bank.sense == "bank%1:17:01::"
    assert type(bank.sense_score) is float
    assert bank.sense_candidates[0] == (bank.sense, bank.sense_score)
    assert len(bank.sense_candidates) == 5
    assert bank.sense_info.gloss.startswith("sloping land")
    assert [span.text for span in doc.spans["senses"]] == ["sat", "bank", "river"]
    the = doc[3]._
    assert (the.sense, the.sense_score, the.sense_info) == (None, None, None)
    assert the.sense_candidates == []


@pytest.mark.parametrize(
    ("text", "word", "key"),
    [
        ("The mice ate the cheese.", "mice", "mouse%1:05"),
        ("She bought a gigantic house.", "gigantic", "gigantic%5"),
        ("He spoke very slowly.", "slowly", "slowly%4"),
        ("Two courts-martial were held.", "courts", "court-martial%1"),
        ("The wedding took place in June.", "place", "take_place%2"),
        ("The real\nestate market fell.", "estate", "real_estate%1"),
        ("STORM DESTROYS BRIDGE", "BRIDGE", "bridge%1"),
        ("That was a naïve remark.", "naïve", "naive%3"),
        ("That was a nai\u0308ve remark.", "nai\u0308ve", "naive%3"),
        ("His Adam’s apple moved.", "apple", "adam's_apple%1:08"),
        ("See [the river](https://example.org).", "river](https://example.org", "river%1"),
        ("|name|~~giraffe~~ |giraffe |", "|giraffe", "giraffe%1"),
        ("We drank water\x07 there.", "water\x07", "water%1"),
        ("lol my car broke down again 😂😂 #traffic", "broke", "break_down%2"),
        ("The real\r\nestate market fell.", "estate", "real_estate%1"),
        ("The two firms co-operated.", "operated", "cooperate%2"),
    ],
)
def test_finds_its_own_targets(nlp, text, word, key):
    token = next(token for token in nlp(text) if token.text == word)
    assert token._.sense.startswith(key)


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("We will meet at noon.", "will"),
        ("We will meet at noon.", "at"),
        ("They have gone home.", "have"),
        ("Mrs. Carpenter called yesterday.", "Carpenter"),
        ("Open www.example.org/river now.", "www.example.org/river"),
    ],
)
def test_function_words_names_and_urls_get_no_sense(nlp, text, word):
    assert next(token for token in nlp(text) if token.text == word)._.sense is None


def test_parts_of_a_split_verb_share_a_key_and_an_id(nlp):
    doc = nlp("He picked the box up and left.")
    verb, particle = (span for span in doc.spans["senses"] if span.label_.startswith("pick_up%"))
    assert (verb.text, particle.text) == ("picked", "up")
    assert verb.id == particle.id
    assert [span.text for span in doc.spans["senses"]] == ["picked", "box", "up", "left"]
    assert doc[1]._.sense == doc[4]._.sense == verb.label_
    assert len({span.id for span in doc.spans["senses"]}) == len(doc.spans["senses"]) - 1


def test_model_chooses_between_a_multiword_and_its_literal_reading(nlp):
    assert nlp("He ran out of money.")[1]._.sense.startswith("run_out%")
    assert nlp("We walked by the river.")[1]._.sense.startswith("walk%")


def test_pretokenised_doc_gets_the_same_answers(nlp, get_annotations):
    doc = nlp(TEXT)
    assert get_annotations(
        nlp(Doc(nlp.vocab, words=[token.text for token in doc]))
    ) == get_annotations(doc)


def test_after_a_full_pipeline_gives_the_same_answers_and_changes_nothing_else(
    nlp, get_annotations
):
    host = pytest.importorskip("en_core_web_sm").load()
    before = host(TEXT).to_json()
    host.add_pipe("wsd")
    doc = host(TEXT)
    assert get_annotations(doc) == get_annotations(nlp(TEXT))
    assert {name: value for name, value in doc.to_json().items() if name != "spans"} == before


def test_other_languages_are_refused():
    with pytest.raises(WsdError, match="English only"):
        spacy.blank("de").add_pipe("wsd")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"top_k": 0}, "top_k to be an integer >= 1, got 0"),
        ({"top_k": "3"}, "top_k to be an integer >= 1, got '3'"),
        ({"threshold": 2.0}, r"threshold to be a number in \[0, 1\], got 2.0"),
    ],
)
def test_invalid_setting_names_the_expected_and_actual_value(config, message):
    with pytest.raises(WsdError, match=message):
        load_pipeline(**config)


def test_cfg_is_saved_and_fields_can_be_excluded(fresh_nlp, tmp_path):
    wsd = get_wsd_component(fresh_nlp)
    wsd.cfg["top_k"] = 2
    fresh_nlp.to_disk(tmp_path)
    assert get_wsd_component(spacy.load(tmp_path)).cfg == wsd.cfg
    other = get_wsd_component(load_pipeline())
    assert other.from_disk(tmp_path / "wsd", exclude=["cfg"]).cfg["top_k"] == 5
    wsd.to_disk(tmp_path / "no_cfg", exclude=["cfg"])
    assert other.from_disk(tmp_path / "no_cfg").cfg["top_k"] == 5
    settings = wsd.to_bytes(exclude=["model"])
    assert len(settings) < 1000
    with pytest.raises(ModelError, match="saved with exclude"):
        other.from_bytes(settings)
    assert other.from_bytes(settings, exclude=["model"]).cfg["top_k"] == 2


def test_threshold_leaves_less_certain_words_untagged(nlp):
    confident_indices = [token.i for token in nlp(TEXT) if (token._.sense_score or 0) >= 0.8]
    doc = load_pipeline(threshold=0.8, top_k=1)(TEXT)
    assert [token.i for token in doc if token._.sense] == confident_indices
    assert 0 < len(doc.spans["senses"]) < len(nlp(TEXT).spans["senses"])
    assert all(len(doc[i]._.sense_candidates) == 1 for i in confident_indices)


@pytest.mark.parametrize("text", ["", " ", "\n\n \t", "😀 \x00 你好", "x" * 100_000])
def test_text_without_english_words_gets_no_senses(nlp, text):
    assert len(nlp(text).spans["senses"]) == 0


@pytest.mark.parametrize("ending", [". ", " "])
def test_no_token_of_a_long_text_is_left_out(nlp, ending):
    doc = nlp(f"the giraffe drank from a river{ending}" * 400)
    assert {t._.sense for t in doc if t.text == "giraffe"} == {"giraffe%1:05:00::"}


def test_second_run_after_retokenising_leaves_nothing_stale(nlp, get_annotations):
    doc = nlp("The old river bank collapsed.")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:4])
    fresh = nlp(Doc(nlp.vocab, [t.text for t in doc], [bool(t.whitespace_) for t in doc]))
    assert get_annotations(nlp(doc)) == get_annotations(fresh)
    assert doc.user_data == fresh.user_data


def test_answers_do_not_depend_on_batch_order_or_threads(nlp, get_annotations):
    alone = [get_annotations(nlp(text)) for text in TEXTS]
    assert list(map(get_annotations, nlp.pipe(TEXTS[::-1], batch_size=3)))[::-1] == alone
    one_thread = load_pipeline(model={"@architectures": "spacy_wsd.Pretrained.v1", "threads": 1})
    assert list(map(get_annotations, one_thread.pipe(TEXTS))) == alone


def test_eight_threads_share_a_pipeline_that_is_not_loaded_yet(nlp, fresh_nlp, get_annotations):
    with ThreadPoolExecutor(8) as pool:
        docs = list(pool.map(fresh_nlp, TEXTS * 4))
    assert list(map(get_annotations, docs)) == [get_annotations(nlp(text)) for text in TEXTS] * 4


@pytest.mark.slow
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_processes_give_the_same_answers_after_the_parent_has_tagged(run_python, method):
    program = f"""
import multiprocessing, spacy
multiprocessing.set_start_method({method!r})
nlp = spacy.blank("en")
nlp.add_pipe("wsd")
def run(n):
    docs = nlp.pipe({TEXTS!r}, n_process=n, batch_size=1)
    return [([t._.sense_candidates for t in d], [s.id_ + s.label_ for s in d.spans["senses"]])
            for d in docs]
print(run(1) == run(2))
"""
    assert run_python("-c", program) == "True\n"


def test_memory_zone_forgets_strings_but_not_senses(nlp, get_annotations):
    with nlp.memory_zone():
        first = get_annotations(nlp("A zyzzyvax crossed the estuary."))
    assert "zyzzyvax" not in nlp.vocab.strings
    with nlp.memory_zone():
        assert get_annotations(nlp("A zyzzyvax crossed the estuary.")) == first


def test_senses_survive_every_way_of_saving_a_doc(nlp, get_annotations):
    doc = nlp(TEXT)
    vocab = spacy.blank("en").vocab
    packed = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    names = ["sense", "sense_score", "sense_candidates"]
    for copy in [
        Doc(vocab).from_bytes(doc.to_bytes()),
        *DocBin().from_bytes(packed).get_docs(vocab),
        pickle.loads(pickle.dumps(doc)),
    ]:
        assert get_annotations(copy) == get_annotations(doc)
        assert copy[4]._.sense_info == doc[4]._.sense_info
    assert get_annotations(Doc(vocab).from_json(doc.to_json(names)))[0] == get_annotations(doc)[0]
    assert nlp("of the").to_json(names)["underscore_token"]["sense"][0]["value"] is None


def test_pipeline_survives_every_way_of_saving_it(nlp, fresh_nlp, get_annotations, tmp_path):
    expected = get_annotations(nlp(TEXT))
    assert get_annotations(pickle.loads(pickle.dumps(fresh_nlp))(TEXT)) == expected
    assert get_annotations(pickle.loads(pickle.dumps(nlp))(TEXT)) == expected
    assert get_annotations(load_pipeline("nowhere").from_bytes(nlp.to_bytes())(TEXT)) == expected
    fresh_nlp.to_disk(tmp_path)
    other = spacy.blank("en")
    other.add_pipe("wsd", name="senses", source=spacy.load(tmp_path))
    assert get_annotations(other(TEXT)) == expected
    assert get_annotations(load_pipeline(tmp_path)(TEXT)) == expected


def test_initialize_keeps_the_pretrained_model(nlp, fresh_nlp, get_annotations):
    fresh_nlp.initialize()
    assert get_annotations(fresh_nlp(TEXT)) == get_annotations(nlp(TEXT))


def test_rank_gives_every_sense_in_order(nlp, wsd):
    span = nlp.make_doc("She sat on the bank of the river.")[4:5]
    ranking = wsd.rank(span)
    probabilities = [probability for _, probability in ranking]
    assert len(ranking) == 18
    assert ranking[0][0].key == "bank%1:17:01::"
    assert probabilities == sorted(probabilities, reverse=True)
    assert sum(probabilities) == pytest.approx(1)
    assert [sense.pos for sense, _ in wsd.rank(span, pos="VERB")] == ["VERB"] * 8
    assert {sense.lemma for sense, _ in wsd.rank(span, lemma="shore")} == {"shore"}
    assert wsd.rank(span, lemma="zorble") == []
    with pytest.raises(WsdError, match="unknown POS 'DET'"):
        wsd.rank(span, pos="DET")


def test_rank_finds_a_multiword_far_into_a_text(nlp, wsd):
    doc = nlp.make_doc("It rained. " * 300 + "Both mothers-in-law came.")
    assert [sense.lemma for sense, _ in wsd.rank(doc[-7:-2])] == ["mother-in-law"]


WORDS = st.sampled_from([*"take took place up off - 's bank in . hot dog US".split(), "\n", "\n\n"])


@given(st.lists(WORDS | st.text(st.characters(codec="utf-8")), max_size=40).map(" ".join))
def test_any_text_gives_consistent_annotations(nlp, lexicon, text):
    doc = nlp(text)
    covered = [(token.i, span.label_) for span in doc.spans["senses"] for token in span]
    assert sorted(covered) == [(token.i, token._.sense) for token in doc if token._.sense]
    for token in doc:
        probabilities = [probability for _, probability in token._.sense_candidates]
        assert probabilities == sorted(probabilities, reverse=True)
        assert all(0 <= probability <= 1 for probability in probabilities)
        assert all(lexicon.find_sense_id(key) is not None for key, _ in token._.sense_candidates)
