import csv
import json
from pathlib import Path

import pytest

XML = """<corpus><text id="d"><sentence><wf>The</wf>
<instance id="t0" lemma="giraffe" pos="NOUN">giraffe</instance>
<instance id="t1" lemma="sleep" pos="VERB">slept</instance></sentence></text></corpus>"""


@pytest.fixture(autouse=True)
def files(run_cli):
    Path("x.data.xml").write_text(XML)
    Path("x.gold.key.txt").write_text("t0 giraffe%1:05:00::\nt1 sleep%2:42:00::\n")


def test_reports_both_settings_beside_the_baselines(run_cli):
    Path("counts.json").write_text('{"sleep%2:42:00::": 4}')
    assert "raw text" in run_cli(
        "evaluate", "x.data.xml", "--counts", "counts.json", "-o", "m.json"
    )
    report = json.loads(Path("m.json").read_text())["x"]
    assert report["thresholds"]["0.0"] == {"coverage": 100, "precision": 50}
    f1 = report["f1"]
    expected = {"ALL": 50, "NOUN": 100, "VERB": 0, "seen 0": 100, "seen 3-5": 0, "supersenses": 50}
    assert f1["first sense"] == f1["given targets"] == f1["raw text"] == expected
    assert f1["most frequent"]["ALL"] == 100


def test_scores_a_key_file(run_cli):
    Path("mine.txt").write_text("t1 sleep%2:42:00::\n")
    run_cli("evaluate", "x.data.xml", "--keys", "mine.txt", "-o", "m.json")
    assert json.loads(Path("m.json").read_text())["x"]["f1"]["mine.txt"]["ALL"] == 66.7
    Path("mine.txt").write_text("other.t1 sleep%2:42:00::\n")
    with pytest.raises(SystemExit, match="answers no instance"):
        run_cli("evaluate", "x.data.xml", "--keys", "mine.txt")


def test_a_key_file_for_all_scores_one_test_set_and_two_are_compared(run_cli):
    lines = ["senseval2.t0 zebra%1:05:00::", "semeval2013.t0 giraffe%1:05:00::"]
    Path("a.txt").write_text("\n".join(lines))
    Path("b.txt").write_text("\n".join([*lines, "semeval2013.t1 sleep%2:42:00::"]))
    run_cli("evaluate", "x.data.xml", "--keys", "a.txt", "--keys", "b.txt", "-o", "m.json")
    report = json.loads(Path("m.json").read_text())["x"]
    assert report["f1"]["b.txt"]["ALL"] == 100
    assert report["differences"] == {"b.txt - a.txt": {"gain": 50, "low": 0, "high": 100}}


def test_errors_list_each_miss_with_a_glossary_and_null_keys(run_cli):
    Path("terms.csv").write_text("key,term,definition\nball,zorb,a ball\n")
    labels = [(0, 3, None), (4, 11, None), (12, 17, "sleep%2:42:00::"), (23, 27, "ball")]
    senses = [{"start": start, "end": end, "key": key} for start, end, key in labels]
    Path("gold.jsonl").write_text(
        json.dumps({"text": "The giraffe slept in a zorb.", "senses": senses})
    )
    options = "--glossary terms.csv --errors wrong.tsv --compare small -o m.json".split()
    run_cli("evaluate", "gold.jsonl", *options)
    report = json.loads(Path("m.json").read_text())["gold"]
    assert (report["raw text"], report["no sense"]) == (50, 50)
    assert report["differences"]["raw text - small"]["gain"] == 50
    rows = list(csv.DictReader(Path("wrong.tsv").read_text().splitlines(), delimiter="\t"))
    assert [(row["system"], row["word"]) for row in rows] == [
        ("given targets", "slept"),
        ("raw text", "slept"),
        ("raw text", "giraffe"),
    ]
    assert rows[0]["sentence"] == "The giraffe slept in a zorb."
    assert (rows[0]["gold_gloss"], rows[0]["gloss"]) == (
        "be able to accommodate for sleeping",
        "be asleep",
    )
