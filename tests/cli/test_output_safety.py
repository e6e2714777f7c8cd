import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

TEXT = "She sat on the bank of the river.\n"
GLOSSARY = "key,lemma,pos,gloss\nedge,bank,NOUN,an edge\n"


@pytest.mark.parametrize(
    "command",
    [
        "tag d/a.txt -f table -o d/a.txt",
        "tag d/a.txt -o link.txt",
        "tag d -o d/a.txt",
        "tag d -o d/gold.jsonl",
        "tag bank --glossary g.csv -o g.csv",
        "evaluate d/gold.jsonl -o d/gold.jsonl",
    ],
)
def test_output_that_is_an_input_is_refused(run_cli, command):
    gold = {"text": "bank", "senses": [{"start": 0, "end": 4, "key": "bank%1:14:00::"}]}
    contents = {"d/a.txt": TEXT, "g.csv": GLOSSARY, "d/gold.jsonl": json.dumps(gold)}
    Path("d").mkdir()
    for name, content in contents.items():
        Path(name).write_text(content)
    Path("link.txt").symlink_to("d/a.txt")
    with pytest.raises(SystemExit, match="is both an input and the output"):
        run_cli(*command.split())
    assert {name: Path(name).read_text() for name in contents} == contents


@pytest.mark.parametrize("options", ["d/out.jsonl", "d/out.txt -f table", "d/out.spacy"])
def test_previous_output_in_an_input_directory_is_skipped(run_cli, options):
    Path("d").mkdir()
    Path("d/a.txt").write_text(TEXT)
    output = Path(options.split()[0])
    run_cli("tag", "d", "-o", *options.split())
    expected = output.read_bytes()
    run_cli("tag", "d", "-o", *options.split())
    assert output.read_bytes() == expected


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_output_keeps_its_file_mode(run_cli, mode):
    Path("out.jsonl").touch()
    Path("out.jsonl").chmod(mode)
    run_cli("tag", TEXT, "-o", "out.jsonl")
    assert Path("out.jsonl").stat().st_mode & 0o777 == mode
    assert "bank%1" in Path("out.jsonl").read_text()


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def count_running_processes(session_id):
    count = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, _, session, *_ = path.read_text().rpartition(")")[2].split()
            count += state != "Z" and int(session) == session_id
    return count


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and /dev/full")
@pytest.mark.parametrize("event", ["closed pipe", "full disk", "SIGTERM", "group SIGTERM"])
def test_workers_exit_with_the_command(tmp_path, event):
    (tmp_path / "a.jsonl").write_text(f"{json.dumps({'text': TEXT * 10})}\n" * 50_000)
    options = {"closed pipe": [], "full disk": ["-o", "/dev/full"]}.get(event, ["-o", "out.jsonl"])
    command = [sys.executable, "-m", "spacy_wsd", "tag", "a.jsonl", "--n-process", "2", *options]
    process = subprocess.Popen(
        command,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        if event == "closed pipe":
            assert b"bank%1" in process.stdout.readline()
        elif "SIGTERM" in event:
            wait_until(lambda: any(path.stat().st_size for path in tmp_path.glob(".*.partial")))
            (os.killpg if "group" in event else os.kill)(process.pid, signal.SIGTERM)
        process.stdout.close()
        assert process.wait(60) != 0
        wait_until(lambda: not count_running_processes(process.pid))
        errors = process.stderr.read()
        assert b"Traceback" not in errors
        assert (b"spacy-wsd:" in errors) == (event == "full disk") or event == "group SIGTERM"
    finally:
        process.stderr.close()
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]
