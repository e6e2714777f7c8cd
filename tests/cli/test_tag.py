import io
import json
import sys
from pathlib import Path

import pytest
from spacy.tokens import DocBin

from spacy_wsd import render
from spacy_wsd.cli.inputs import Record
from spacy_wsd.cli.tagging import _tag_batch
from spacy_wsd.storage.text_files import MAX_LINE_LENGTH

TEXT = "She sat on the bank of the river.\n"
XML = """<corpus><text id="d"><sentence><wf>A</wf><wf>river</wf>
<instance id="d.t0" lemma="bank" pos="NOUN">bank</instance></sentence></text></corpus>"""


def parse_records(output):
    return list(map(json.loads, output.splitlines()))


def test_string_file_folder_and_standard_input_agree(run_cli):
    Path("texts").mkdir()
    Path("texts/a.txt").write_bytes(b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode())
    Path("texts/picture.png").write_bytes(b"\x89PNG")
    first, *others = parse_records(
        run_cli("tag", TEXT, "texts/a.txt", "texts", "-", stdin=TEXT.encode())
    )
    assert [other["senses"] for other in others] == [first["senses"]] * 3
    bank = first["senses"][1]
    assert (TEXT[bank["start"] : bank["end"]], bank["key"]) == ("bank", "bank%1:17:01::")


def test_table_shows_word_key_probability_and_gloss(run_cli, lexicon):
    header, verb, box = run_cli("tag", "He picked the box up.", "-f", "table").strip().splitlines()
    assert header.split() == ["word", "key", "prob", "gloss"]
    assert verb.startswith("picked … up  pick_up%2")
    assert box.split()[1].startswith("box%1")
    assert lexicon.get_sense(lexicon.find_sense_id(box.split()[1])).gloss in box


def test_json_lines_keep_their_fields_in_any_number_of_processes(run_cli):
    rows = [{"n": i, "body": TEXT * (i % 3), "meta": {"é": None}} for i in range(70)]
    Path("a.jsonl").write_text("\n\n".join(map(json.dumps, rows)))
    output = run_cli("tag", "a.jsonl", "--field", "body")
    assert [{name: record[name] for name in rows[0]} for record in parse_records(output)] == rows
    assert run_cli("tag", "a.jsonl", "--field", "body", "--n-process", 2) == output


def test_a_long_text_streams_in_parts_that_add_up(run_cli):
    text = ("." * 999 + "\n\n") * 250
    parts = parse_records(run_cli("tag", stdin=text.encode()))
    assert len(parts) == 3
    assert "".join(part["text"] for part in parts) == text
    assert [part["offset"] for part in parts] == [0, 100_100, 200_200]


def test_docbin_and_html(run_cli, nlp, get_annotations):
    run_cli("tag", TEXT, "-o", "a.spacy")
    (doc,) = DocBin().from_disk("a.spacy").get_docs(nlp.vocab)
    assert get_annotations(doc) == get_annotations(nlp(TEXT))
    assert run_cli("tag", "a.spacy", "--format", "html") == render(doc)


def test_glossary(run_cli):
    Path("terms.csv").write_text("key,lemma,pos,gloss\nedge,bank,NOUN,an edge\n")
    (record,) = parse_records(run_cli("tag", TEXT, "--glossary", "terms.csv", "--replace"))
    assert record["senses"][1]["key"] == "edge"


def test_raganato_xml_needs_no_gold_file(run_cli):
    Path("x.data.xml").write_text(XML)
    assert run_cli("tag", "x.data.xml") == "d.t0 bank%1:17:01::\n"


@pytest.mark.parametrize("processes", [1, 2])
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"fine\ncaf\xe9\n", "a.txt, line 2: is not UTF-8"),
        ("a.txt", b"a" * (MAX_LINE_LENGTH + 1), "a.txt, line 1: is over 1,000,000 characters"),
        ("a.jsonl", b'{"text": "fine"}\n{"body": ""}', "a.jsonl, line 2: expected a string"),
        ("a.jsonl", b'{"text": "\\ud800"}', "a.jsonl, line 1: is not valid JSON"),
        ("a.spacy", b"junk", "a.spacy: cannot be read"),
        ("a.txt", None, "a.txt: no such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gives_one_line_and_keeps_the_old_output(
    run_cli, name, content, message, processes
):
    if content:
        Path(name).write_bytes(content)
    Path("out.jsonl").write_text("good")
    with pytest.raises(SystemExit, match=f"^spacy-wsd: {message}[^\n]*$"):
        run_cli("tag", name, "-o", "out.jsonl", "--n-process", processes)
    assert Path("out.jsonl").read_text() == "good"
    assert not list(Path().glob(".*"))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_an_error(run_cli):
    with pytest.raises(SystemExit, match="No space left"):
        run_cli("tag", TEXT, "-o", "/dev/full")


def test_a_sentence_that_ends_in_a_file_name_is_text(run_cli):
    (record,) = parse_records(run_cli("tag", "See the notes in README.md"))
    assert "notes" in [sense["text"] for sense in record["senses"]]


def test_glued_words_each_get_a_sense(run_cli):
    text = "A giraffe,--zebra “banana”—river village.--Kitchen <b>bicycle</b>(wallet) lake.[4]"
    (record,) = parse_records(run_cli("tag", text))
    expected = "giraffe zebra banana river village Kitchen bicycle wallet lake"
    assert [sense["text"] for sense in record["senses"]] == expected.split()


def test_a_null_text_is_passed_on_and_counted(run_cli, monkeypatch):
    monkeypatch.setattr(sys, "stderr", errors := io.StringIO())
    Path("a.jsonl").write_text('{"text": null, "n": 1}\n{"text": "The river."}')
    first, second = parse_records(run_cli("tag", "a.jsonl"))
    assert (first, len(second["senses"])) == (
        {"text": None, "n": 1, "senses": [], "inventory": "WordNet 3.0"},
        1,
    )
    assert errors.getvalue() == "spacy-wsd: records with a null 'text', left untagged: 1\n"


def test_xml_takes_penn_tags_and_a_threshold(run_cli):
    Path("x.data.xml").write_text(XML.replace("NOUN", "NN"))
    assert run_cli("tag", "x.data.xml") == "d.t0 bank%1:17:01::\n"
    assert run_cli("tag", "x.data.xml", "--threshold", 1) == ""


def test_the_vocabulary_does_not_grow_with_the_input(fresh_nlp):
    _tag_batch(fresh_nlp, bool, [Record("a zyzzyvax", {}, {})])
    assert "zyzzyvax" not in fresh_nlp.vocab.strings
