import numpy as np
import pytest
from spacy.tokens import Span

from spacy_wsd.architectures import convert_to_pytorch
from spacy_wsd.corpora.docbins import read_passages, write_docs
from spacy_wsd.models.onnx_model import OnnxModel
from spacy_wsd.targets.detection import build_passage
from spacy_wsd.training.export import fit_temperature

pytest.importorskip("onnxscript")


def test_smoothquant_brings_int8_closer_to_floats(nlp, wsd, lexicon, root):
    from spacy_wsd.models.pytorch.build import sample_windows
    from spacy_wsd.training.onnx_export import export_int8_files

    lines = (root / "LICENSE").read_text().split("\n\n")
    passages = [build_passage(nlp.make_doc(line), lexicon) for line in lines]
    original = convert_to_pytorch(wsd.to_saved_model(), lexicon.inventory)
    expected = np.concatenate(original.compute_logits(passages))

    def measure_error(sample):
        files = wsd.to_saved_model().files | export_int8_files(
            original.context_encoder, sample, was_int8=False
        )
        logits = OnnxModel(files, lexicon.inventory).compute_logits(passages)
        return np.std(np.concatenate(logits) - expected)

    sample = sample_windows(passages, original.window_splitter.tokenizer, len(passages), "cpu")
    assert measure_error(sample) < 0.8 * measure_error([])


def test_a_small_development_set_counts_as_much_as_a_large_one(nlp, wsd, lexicon, tmp_path):

    def create_passages(key):
        doc = nlp.make_doc("She sat on the bank of the river.")
        doc.spans["senses"] = [Span(doc, 4, 5, key)]
        write_docs([doc], tmp_path / "dev.spacy")
        return read_passages(tmp_path / "dev.spacy", lexicon)

    easy, hard = create_passages("bank%1:17:01::"), create_passages("bank%1:14:00::")
    temperature = fit_temperature(wsd.sense_model, [20 * easy, hard])
    assert temperature == fit_temperature(wsd.sense_model, [easy, hard])
    assert temperature > fit_temperature(wsd.sense_model, [20 * easy + hard])
