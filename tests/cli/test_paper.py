import json
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.tokens import Span

from spacy_wsd.architectures import CHOUBEY_HUANG_VARIANTS
from spacy_wsd.corpora.docbins import write_docs

pytest.importorskip("torch")


@pytest.fixture
def corpus(run_cli, nlp, lexicon, build_bank_examples):
    docs = [example.reference for example in build_bank_examples(nlp)]
    for i, doc in enumerate(docs):
        doc.spans["senses"] = [Span(doc, 4, 5, doc.spans["senses"][0].label_, span_id=f"d{i}")]
        doc.spans["sense_instances"] = [Span(doc, 4, 5, "NOUN", kb_id="bank", span_id=f"d{i}")]
    for name in ("train", "dev/SE07", "test/ALL"):
        write_docs(docs, Path(f"corpus/{name}.spacy"))
    Path("corpus/inventory.npz").write_bytes(lexicon.inventory.data)
    vectors, random = spacy.blank("en"), np.random.default_rng(0)
    for word in "they rowed to the bank of river she asked at for a loan land money".split():
        vectors.vocab.set_vector(word, random.normal(size=8).astype(np.float32))
    vectors.to_disk("vectors")


def test_each_variant_is_trained_once_and_reported(run_cli, corpus, root):
    config = (root / "configs/paper-vectors.cfg").read_text().replace("width = 128", "width = 16")
    Path("tiny.cfg").write_text(config.replace("initial_rate = 0.003", "initial_rate = 0.03"))
    command = "paper tiny.cfg corpus runs --vectors vectors --steps 40 -o paper.json".split()
    run_cli(*command)
    report = json.loads(Path("paper.json").read_text())
    assert [report[variant]["ALL-SE07"] for variant in CHOUBEY_HUANG_VARIANTS] == [100] * 3
    assert report["instances"]["seen over 10"] == 24
    assert json.loads(run_cli(*command)) == report
    assert "bank%1:17:01::" in run_cli(
        "tag", "the bank of the river", "-m", "runs/gloss/model-last"
    )
