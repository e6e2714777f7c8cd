import numpy as np
import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example
from thinc.api import Adam

from spacy_wsd.architectures import convert_to_pytorch
from spacy_wsd.targets.detection import find_targets
from spacy_wsd.targets.types import Passage
from spacy_wsd.text.tokenization import get_token_texts

pytest.importorskip("torch")


def test_torch_reads_the_int8_weights_and_agrees_with_onnxruntime(nlp, wsd, lexicon):
    words = get_token_texts(nlp.make_doc("He picked the heavy box up from the river bank. " * 20))
    passages = [Passage(words, find_targets(words, lexicon))]
    (expected,) = wsd.sense_model.compute_logits(passages)
    (logits,) = convert_to_pytorch(wsd.to_saved_model(), lexicon.inventory).compute_logits(passages)
    assert np.abs(logits - expected).mean() < 0.05 * expected.std()


def test_shipped_model_overfits_saves_and_loads(fresh_nlp, tmp_path):
    text, key = "She sat on the bank of the river.", "bank%1:04:00::"
    reference = fresh_nlp.make_doc(text)
    reference.spans["senses"] = [Span(reference, 4, 5, key)]
    assert fresh_nlp(text)[4]._.sense != key
    optimizer = Adam(0.0002)
    for _ in range(15):
        losses = fresh_nlp.update([Example(fresh_nlp.make_doc(text), reference)], sgd=optimizer)
    assert losses["wsd"] < 0.1
    fresh_nlp.to_disk(tmp_path)
    assert fresh_nlp(text)[4]._.sense == spacy.load(tmp_path)(text)[4]._.sense == key


def test_a_model_in_torch_tags_in_forked_processes(run_python):
    program = """
import multiprocessing
from spacy_wsd.loading import get_wsd_component, load_pipeline
multiprocessing.set_start_method("fork")
import torch
torch.set_num_threads(2)
nlp = load_pipeline()
wsd = get_wsd_component(nlp)
wsd.from_saved_model(wsd.to_saved_model()._replace(model_type="pytorch"))
assert wsd.sense_model.is_trainable
for n in 1, 2:
    print(*(doc[1]._.sense for doc in nlp.pipe(["a giraffe " * 50] * 2, n_process=n, batch_size=1)))
"""
    assert run_python("-c", program).split() == ["giraffe%1:05:00::"] * 4


@pytest.mark.slow
def test_fine_tuning_on_one_sense_keeps_the_words_other_sense(fresh_nlp):
    verbs = ["clicked", "unplugged", "bought", "moved", "replaced", "charged"]
    references = [fresh_nlp.make_doc(f"I {verb} the mouse for my computer.") for verb in verbs]
    for doc in references:
        doc.spans["senses"] = [Span(doc, 3, 4, "mouse%1:06:00::")]
    optimizer = Adam(0.00005)
    for _ in range(30):
        fresh_nlp.update(
            [Example(fresh_nlp.make_doc(d.text), d) for d in references], sgd=optimizer
        )
    assert fresh_nlp("I clicked the mouse.")[3]._.sense == "mouse%1:06:00::"
    assert fresh_nlp("The cat caught a mouse.")[4]._.sense == "mouse%1:05:00::"
