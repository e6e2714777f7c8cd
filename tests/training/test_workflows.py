import json
import os
import shutil

import pytest
import spacy

from spacy_wsd.corpora.docbins import write_docs
from spacy_wsd.loading import get_wsd_component, load_pipeline

pytest.importorskip("torch")
pytestmark = pytest.mark.slow


@pytest.fixture
def run_workflow(root, tmp_path, run_python):
    """Run a workflow in a copy of the project, with these variables."""
    shutil.copy(root / "project.yml", tmp_path)
    shutil.copytree(root / "configs", tmp_path / "configs")

    def run_workflow(workflow, **variables):
        options = [part for name, value in variables.items() for part in (f"--vars.{name}", value)]
        return run_python("-m", "spacy", "project", "run", workflow, ".", *options, cwd=tmp_path)

    return run_workflow


def test_smoke_builds_a_pipeline_that_installs_and_loads(
    run_workflow, data_directory, tmp_path, run_python
):
    output_text = run_workflow(
        "smoke",
        wordnet=data_directory / "nltk/wordnet.zip",
        semcor=data_directory / "nltk/semcor.zip",
        raganato=data_directory / "raganato",
    )
    assert "Read 226,036 SemCor sense tags" in output_text
    output = tmp_path / "output/smoke"
    int8 = json.loads((output / "metrics/untaught.json").read_text())["ALL"]["f1"]["given targets"]
    original = json.loads((output / "metrics/untaught-torch.json").read_text())["gloss and example"]
    assert int8["ALL"] == pytest.approx(original["ALL"], abs=2)
    (wheel,) = output.glob("*/dist/en_wsd_sm-*.whl")
    site = tmp_path / "site"
    run_python("-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel)
    program = "import spacy; print(spacy.load('en_wsd_sm')('a giraffe')[1]._.sense)"
    assert (
        run_python("-c", program, env=os.environ | {"PYTHONPATH": str(site)})
        == "giraffe%1:05:00::\n"
    )
    assert "Princeton" in next(site.rglob("LICENSES_SOURCES")).read_text()


def test_finetune_learns_the_annotations(run_workflow, nlp, tmp_path):
    key, text = "bank%1:14:01::", "The bank was checked on day {}."
    records = [
        {"text": text.format(i), "senses": [{"start": 4, "end": 8, "key": key}]} for i in range(20)
    ]
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, records)))
    run_workflow("finetune", annotations="own.jsonl", finetune_steps=50, gloss_sample=50)
    tuned = spacy.load(tmp_path / "output/tuned/pipeline")
    assert tuned(text.format(30))[1]._.sense == key != nlp(text.format(30))[1]._.sense
    assert not tuned.get_pipe("wsd").sense_model.is_trainable
    assert list(tmp_path.glob("output/*/dist/en_wsd_custom-*.whl"))


def test_distilling_writes_a_checkpoint_that_tags(
    data_directory, root, tmp_path, nlp, build_bank_examples
):
    from spacy_wsd.training.distillation.workflow import distill_student

    write_docs(
        [example.reference for example in build_bank_examples(nlp)], tmp_path / "train.spacy"
    )
    config, masc = root / "configs/small.cfg", data_directory / "masc-noad.zip"
    distill_student(
        config, tmp_path, masc, "small", tmp_path, steps=2, compressed_steps=1, sample_stride=500
    )
    student = load_pipeline(tmp_path / "model-last")
    assert student("They rowed to the bank of the river.")[4]._.sense == "bank%1:17:01::"
    assert (
        "layers.0.intermediate.1.weight"
        in get_wsd_component(student).sense_model.context_encoder.encoder.state_dict()
    )
