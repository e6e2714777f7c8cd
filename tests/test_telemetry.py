import os

import pytest

pytestmark = pytest.mark.slow


def test_tagging_writes_nothing_to_the_home_directory(run_python, tmp_path):
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    output = run_python("-m", "spacy_wsd", "tag", "a river", "--n-process", 2, env=environment)
    assert "river%1" in output
    assert not list(tmp_path.rglob("*"))


def test_a_variable_that_the_user_set_is_kept(run_python):
    program = """
import os, spacy_wsd
print(os.environ["ORT_DISABLE_TELEMETRY"], os.environ["HF_HUB_DISABLE_TELEMETRY"])
"""
    environment = {"HF_HUB_DISABLE_TELEMETRY": "0", "PATH": os.environ["PATH"]}
    assert run_python("-c", program, env=environment) == "1 0\n"
