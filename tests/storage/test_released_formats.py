"""What each released format stored, written by the code of its commit, opens in this release."""

import os
import pickle
import shutil
import subprocess
from io import BytesIO
from tarfile import TarFile

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_wsd.annotations.visualization import render
from spacy_wsd.loading import get_wsd_component, load_pipeline
from spacy_wsd.storage.bundled_models import locate_model
from spacy_wsd.storage.model_format import INVENTORY_FILE

pytestmark = pytest.mark.slow
COMMITS = ["96bce91", "68e0081", "1bc2171", "0f4b26c", "f664a3b", "e06a88c"]
TEXT = "She sat on the bank of the river in a zorb. They called the meeting off."
PROGRAM = f"""
import sys
sys.modules["torch"] = None
import os, pathlib, pickle, spacy, spacy_wsd
assert spacy_wsd.__file__.startswith(os.getcwd())
nlp = spacy.blank("en")
wsd = nlp.add_pipe("wsd", config={{"top_k": 3}})
wsd.add_senses([{{"key": "ball", "lemma": "zorb", "pos": "NOUN", "gloss": "a large ball"}}])
nlp.to_disk("pipeline")
pathlib.Path("nlp.pickle").write_bytes(pickle.dumps(nlp))
spacy.tokens.DocBin(store_user_data=True, docs=[nlp({TEXT!r})]).to_disk("docs.spacy")
"""


@pytest.fixture
def extract_commit(root, tmp_path):
    def extract_commit(*arguments):
        archive = subprocess.run(["git", "archive", *arguments], cwd=root, capture_output=True)
        if archive.returncode:
            pytest.skip("needs the repository's history")
        TarFile(fileobj=BytesIO(archive.stdout)).extractall(tmp_path, filter="data")

    return extract_commit


@pytest.mark.parametrize("commit", COMMITS)
def test_pipeline_pickle_and_docbin_open(
    extract_commit, run_python, get_annotations, build_bank_examples, sprint, tmp_path, commit
):
    extract_commit(commit, "spacy_wsd", ":!spacy_wsd/data/large")
    run_python("-c", PROGRAM, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    nlp = spacy.load(tmp_path / "pipeline")
    (stored,) = DocBin().from_disk(tmp_path / "docs.spacy").get_docs(nlp.vocab)
    assert stored[10]._.sense_info.gloss == "a large ball"
    assert render(stored) == render(nlp(TEXT))
    unpickled = pickle.loads((tmp_path / "nlp.pickle").read_bytes())
    assert get_annotations(unpickled(TEXT)) == get_annotations(stored)

    get_wsd_component(nlp).add_senses([sprint])
    nlp.to_disk(tmp_path / "pipeline")
    doc = spacy.load(tmp_path / "pipeline")("Our developers planned two sprints in a zorb.")
    assert [doc[4]._.sense, doc[7]._.sense] == [sprint["key"], "ball"]
    pytest.importorskip("torch")
    assert nlp.update(build_bank_examples(nlp)[:2])["wsd"] > 0
    assert nlp(TEXT)[4]._.sense == "bank%1:17:01::"


@pytest.mark.parametrize("commit", ["b1d7468", "0517aaf"])
def test_large_model_opens(extract_commit, data_directory, tmp_path, commit):
    extract_commit(f"{commit}:spacy_wsd/data/large")
    shutil.copy(locate_model("small") / INVENTORY_FILE, tmp_path)
    doc = load_pipeline(tmp_path)("She sat on the bank of the river.")
    assert doc[4]._.sense == "bank%1:17:01::"
