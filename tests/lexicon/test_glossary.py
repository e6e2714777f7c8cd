import csv
import json
import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_wsd.errors import DataError
from spacy_wsd.lexicon import glossary
from spacy_wsd.lexicon.glossary import read_glossary
from spacy_wsd.lexicon.sense import Sense
from spacy_wsd.loading import get_wsd_component, load_pipeline

CLEAN = 'key,lemma,pos,gloss,examples\npt,PT,NOUN,"therapy, physical",I go to PT.|PT helps.\n'
PT = Sense("pt", "PT", "NOUN", "therapy, physical", ("I go to PT.", "PT helps."))


def create_entry(lemma, gloss="a thing", pos="NOUN"):
    return {"key": f"own:{lemma}", "lemma": lemma, "pos": pos, "gloss": gloss}


def read_senses(entries):
    return [entry.sense for entry in glossary.read_glossary(entries, lambda key: False)]


def get_senses_by_text(nlp, text):
    return {token.text: token._.sense for token in nlp(text)}


def test_a_new_sense_competes_with_wordnet(fresh_nlp, sprint):
    get_wsd_component(fresh_nlp).add_senses([sprint])
    work = get_senses_by_text(fresh_nlp, "Our developers planned the features for two sprints.")
    assert work["sprints"] == "sprint%agile"
    assert (
        get_senses_by_text(fresh_nlp, "The runners sprint to the finish line.")["sprint"]
        == "sprint%2:38:00::"
    )


def test_replace_hides_wordnet_in_every_part_of_speech(fresh_nlp):
    get_wsd_component(fresh_nlp).add_senses(
        [create_entry("arm"), create_entry("baker"), create_entry("bank")], replace=True
    )
    senses = get_senses_by_text(fresh_nlp, "Mr. Baker banked on arms and will arm a bank account.")
    assert senses["Baker"] == "own:baker"
    assert senses["arms"] == senses["arm"] == "own:arm"
    assert not (senses["banked"] or "").startswith("bank%")
    assert senses["bank"] == "bank_account%1:21:00::"


def test_words_that_wordnet_lacks(fresh_nlp):
    lemmas = ["pull request", "IT", "C#", "A/B test", "kubelet", "will"]
    get_wsd_component(fresh_nlp).add_senses(
        [*map(create_entry, lemmas), create_entry("dockerize", pos="VERB")]
    )
    doc = fresh_nlp("IT will say it dockerized C# kubelets after two pull requests and A/B tests.")
    terms = [span.text for span in doc.spans["senses"] if span.label_.startswith("own:")]
    assert terms == ["IT", "dockerized", "C#", "kubelets", "pull requests", "A/B tests"]


def test_glossary_is_saved_with_the_pipeline_and_described_by_the_doc(
    fresh_nlp, sprint, get_annotations, tmp_path
):
    get_wsd_component(fresh_nlp).add_senses([sprint], replace=True)
    get_wsd_component(fresh_nlp).add_senses([create_entry("kubelet")])
    text = "The sprint fixed a kubelet."
    doc = fresh_nlp(text)
    fresh_nlp.to_disk(tmp_path)
    for copy in (
        spacy.load(tmp_path),
        load_pipeline(tmp_path),
        pickle.loads(pickle.dumps(fresh_nlp)),
    ):
        assert get_annotations(copy(text)) == get_annotations(doc)
    info = Doc(spacy.blank("en").vocab).from_bytes(doc.to_bytes())[1]._.sense_info
    assert info == Sense(
        "sprint%agile", "sprint", "NOUN", sprint["gloss"], tuple(sprint["examples"])
    )


def test_a_glossary_stays_in_its_own_pipeline(nlp, fresh_nlp):
    get_wsd_component(fresh_nlp).add_senses([create_entry("kubelet")])
    assert nlp("a kubelet")[1]._.sense is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gloss": " "}, "missing gloss"),
        ({"pos": "DET"}, "unknown POS 'DET'"),
        ({"key": "own:kubelet"}, "duplicate key 'own:kubelet', already in row 1"),
        ({"key": "bank%1:14:00::"}, "duplicate key"),
        ({"lemma": "--"}, "the lemma needs a letter"),
        ({"examples": [3]}, "expected examples to be a string, got int"),
        ({"examples": ["No such word."]}, "the example 'No such word.' does not contain 'sprint'"),
        ({"gloss": "x" * (glossary.MAX_TEXT_LENGTH + 1)}, "gloss is over"),
    ],
)
def test_a_bad_entry_names_its_row_and_changes_nothing(wsd, sprint, change, message):
    lexicon, table = wsd.lexicon, wsd.sense_model.table
    with pytest.raises(DataError, match=f"row 2: {message}"):
        wsd.add_senses([create_entry("kubelet"), sprint | change])
    assert wsd.lexicon is lexicon
    assert wsd.sense_model.table is table


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "My terms,,,\n\n" + CLEAN + ",,,,\n\n",
        "sep=;\nKey;Lemma;POS;Gloss;Example 1;Example 2\n"
        "pt;PT;noun;therapy, physical;I go to PT.;PT helps.",
        "gloss\tkey\tnote\tlemma\tpos\texamples\n"
        'therapy, physical\tpt\tx\tPT\tn\t"I go to PT.\nPT helps."',
    ],
)
def test_csv_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "terms.csv").write_bytes(text.encode())
    assert read_senses(tmp_path / "terms.csv") == [PT]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"key,lemma,pos\n", "row 1: missing column gloss"),
        ("a.csv", b"", "missing column lemma, gloss"),
        ("a.csv", b"key,lemma,pos,gloss\nk,l,NOUN,one, two\n", "row 2: has more cells"),
        ("a.csv", b'key,lemma,pos,gloss\nk,l,NOUN,"one\nj,l,NOUN,two\n', "row 2: is not valid CSV"),
        ("a.csv", b"key,lemma,pos,gloss\nk,caf\xe9,NOUN,g\n", "line 2: is not UTF-8"),
        ("a.csv", CLEAN.encode("utf-16"), "line 1: is not UTF-8"),
        ("a.jsonl", b"\n{oops\n", "line 2: is not valid JSON"),
        ("a.jsonl", b"\n", "has no entries"),
        ("a.jsonl", b"[]\n", "line 1: is not a JSON object"),
    ],
)
def test_a_bad_file_names_the_location_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DataError, match=f"{name}.*{message}"):
        read_senses(tmp_path / name)


@given(
    st.lists(st.text('ab ,;"\t\n|é', min_size=1).filter(str.strip), min_size=1),
    st.sampled_from(",;\t"),
)
def test_csv_and_json_lines_give_what_dicts_give(tmp_path_factory, glosses, separator):
    directory = tmp_path_factory.mktemp("glossary")
    entries = [create_entry(f"w{i}", gloss) for i, gloss in enumerate(glosses)]
    with (directory / "a.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(entries[0]), delimiter=separator)
        writer.writeheader()
        writer.writerows(entries)
    (directory / "a.jsonl").write_text("\n".join(map(json.dumps, entries)))
    assert (
        read_senses(directory / "a.csv")
        == read_senses(directory / "a.jsonl")
        == read_senses(entries)
    )


def test_examples_separate_senses_that_have_the_same_gloss(fresh_nlp):
    wsd = get_wsd_component(fresh_nlp)
    for key, example in [("drink", "She drank a hot zorb."), ("tool", "He cut wood with a zorb.")]:
        wsd.add_senses([create_entry("zorb") | {"key": key, "examples": [example]}])
    assert get_senses_by_text(fresh_nlp, "We sipped our zorb from a cup.")["zorb"] == "drink"
    assert get_senses_by_text(fresh_nlp, "They split the logs with a sharp zorb.")["zorb"] == "tool"


def test_lemmas_that_the_tokenizer_splits_are_matched(fresh_nlp):
    lemmas = ["5G", "4K", "3M", "401(k)", "C++", "A*", "Node.js", "R&D", "COVID-19"]
    get_wsd_component(fresh_nlp).add_senses(list(map(create_entry, lemmas)))
    doc = fresh_nlp(f"We discussed {', '.join(lemmas)} and 5g of salt.")
    assert [span.text for span in doc.spans["senses"] if span.label_.startswith("own:")] == lemmas


@pytest.mark.parametrize(
    "heading", ["Example sentence", "Example(s)", "example.1", "usage_example", "ExampleText #2"]
)
def test_usual_headings_of_examples_are_read(tmp_path, heading):
    (tmp_path / "terms.csv").write_text(CLEAN.replace("examples", heading))
    assert read_senses(tmp_path / "terms.csv") == [PT]


def test_a_quotation_mark_in_a_tsv_cell_is_text(tmp_path):
    glosses = ['"Big data, loosely', '"quoted" at first', 'a disc of 12"']
    rows = [f"k{i}\tw{i}\tNOUN\t{gloss}" for i, gloss in enumerate(glosses)]
    (tmp_path / "terms.tsv").write_text("\n".join(["key\tlemma\tpos\tgloss", *rows]))
    assert [sense.gloss for sense in read_senses(tmp_path / "terms.tsv")] == glosses


def test_a_quote_that_would_swallow_csv_rows_is_an_error(tmp_path):
    (tmp_path / "terms.csv").write_text('key,lemma,pos,gloss\na,a,NOUN,"big\nb,b,NOUN,of 12"\n')
    with pytest.raises(DataError, match="row 2: is not valid CSV"):
        read_senses(tmp_path / "terms.csv")


def test_a_json_file_may_hold_an_array_or_lines(tmp_path):
    entries = [create_entry("one"), create_entry("two")]
    for text in ("\ufeff" + json.dumps(entries, indent=2), "\n".join(map(json.dumps, entries))):
        (tmp_path / "terms.json").write_text(text, "utf-8")
        assert read_senses(tmp_path / "terms.json") == read_senses(entries)


def test_a_gloss_with_a_line_break_may_precede_another_column(tmp_path):
    path = tmp_path / "terms.csv"
    path.write_text('term,definition,aliases\nKubernetes,"an orchestrator\nfor containers",k8s\n')
    (entry,) = read_glossary(path, lambda key: False)
    assert (entry.sense.gloss, entry.sense.synonyms) == ("an orchestrator for containers", ("k8s",))
