import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from spacy_wsd import DataError
from spacy_wsd.corpora.docbins import write_docs
from spacy_wsd.corpora.raw_text import sample_paragraphs
from spacy_wsd.loading import get_wsd_component, load_pipeline

pytest.importorskip("torch")
pytest.importorskip("sklearn")


def test_raw_text_comes_from_files_folders_and_archives(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n\r\nthree\r\n")
    with ZipFile(tmp_path / "b.ZIP", "w") as archive:
        archive.writestr("directory/b", "four five")
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    assert sorted(sample_paragraphs([tmp_path], 100)) == ["four five", "one two", "three"]
    assert len(sample_paragraphs([tmp_path], 1)) == 1
    (tmp_path / "c.txt").write_text("six", "utf-16")
    with pytest.raises(DataError, match=r"c\.txt: is not UTF-8"):
        sample_paragraphs([tmp_path], 100)


def test_workflow_steps_build_a_pipeline_and_one_report(run_cli, nlp, build_bank_examples):
    pytest.importorskip("en_core_web_md")
    docs = [example.reference for example in build_bank_examples(nlp)]
    for name in ("train", "dev/own", "test/own"):
        write_docs([*docs, nlp.make_doc("No label.")], Path(f"corpus/{name}.spacy"))
    Path("raw.txt").write_text("\n\n".join(doc.text for doc in docs))
    run_cli(*"train-fit raw.txt --folder fits --width 8 --senses corpus -o m.json".split())
    run_cli(*"substitution gru fits/gru.safetensors corpus model -o m.json".split())
    report = json.loads(Path("m.json").read_text())
    assert report["gru_svm"]["ALL"] == 100 > report["gru_without_order"]["ALL"]
    assert "accuracy, senses, after supervision" in report["gru_training"]
    model = get_wsd_component(load_pipeline("model")).sense_model
    assert model.order_weight == report["gru_development"]["order weight"]
