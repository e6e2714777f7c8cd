"""Each stated limit, tried just past it by a process whose memory and time are capped."""

import json
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from spacy_wsd.corpora.assets import MAX_UNPACKED_BYTES
from spacy_wsd.lexicon.glossary import MAX_ENTRIES
from spacy_wsd.storage.text_files import MAX_LINE_LENGTH

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.slow
MAX_MEMORY_BYTES = 3_000_000_000
CPU_SECONDS = 60


@pytest.fixture
def run_with_limits(tmp_path):
    def set_limits():
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    def run_with_limits(*arguments):
        command = [sys.executable, "-m", "spacy_wsd", *arguments]
        return subprocess.run(
            command, capture_output=True, text=True, cwd=tmp_path, preexec_fn=set_limits
        )

    return run_with_limits


def get_error_line(process):
    assert (process.returncode, process.stdout) == (1, "")
    (line,) = process.stderr.splitlines()
    return line


def test_a_line_past_the_limit(run_with_limits, tmp_path):
    (tmp_path / "long.txt").write_text("a" * (MAX_LINE_LENGTH + 1))
    assert "long.txt, line 1: is over 1,000,000" in get_error_line(
        run_with_limits("tag", "long.txt")
    )


def test_a_glossary_past_the_limit(run_with_limits, tmp_path):
    rows = (f"k{i},term{i},NOUN,a thing\n" for i in range(MAX_ENTRIES + 1))
    (tmp_path / "terms.csv").write_text("".join(["key,lemma,pos,gloss\n", *rows]))
    assert "200,000" in get_error_line(run_with_limits("tag", "a bank", "--glossary", "terms.csv"))


def test_xml_entities_cannot_fill_the_memory(run_with_limits, tmp_path):
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(10))
    (tmp_path / "X.data.xml").write_text(
        f'<!DOCTYPE c [<!ENTITY e0 "bank ">{entities}]><c><text><wf>&e10;</wf></text></c>'
    )
    assert "not well-formed XML" in get_error_line(run_with_limits("tag", "X.data.xml"))


def test_an_archive_cannot_fill_the_memory(run_with_limits, tmp_path):
    with ZipFile(tmp_path / "bomb.zip", "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("ALL.gold.key.txt", "")
        archive.writestr("ALL.data.xml", bytes(MAX_UNPACKED_BYTES + 1))
    assert "unpacks to over" in get_error_line(
        run_with_limits("convert", *["bomb.zip"] * 3, "corpus")
    )
    assert [path.name for path in tmp_path.iterdir()] == ["bomb.zip"]


def test_long_runs_of_marks_and_tight_tables_are_tagged(run_with_limits, tmp_path):
    runs = " ".join(part * (100_000 // len(part)) for part in ["(", "😀", "a.", "a-", "é"])
    (tmp_path / "odd.txt").write_text(f"|giraffe|zebra|\n{runs} river\n", "utf-8")
    records = map(json.loads, run_with_limits("tag", "odd.txt").stdout.splitlines())
    texts = [sense["text"] for record in records for sense in record["senses"]]
    assert texts == ["giraffe", "zebra", "river"]
