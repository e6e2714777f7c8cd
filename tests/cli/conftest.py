import io
import sys

import pytest

from spacy_wsd.cli import main


@pytest.fixture
def run_cli(monkeypatch, capsys, tmp_path):
    """Run the command in an empty directory. Return its output, or raise its exit message."""
    monkeypatch.chdir(tmp_path)

    def run_cli(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["spacy-wsd", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            main()
        except SystemExit as exit_:
            if exit_.code:
                raise
        return capsys.readouterr().out

    return run_cli
