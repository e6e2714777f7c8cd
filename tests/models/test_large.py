import os
import pickle

import numpy as np
import pytest
import spacy

from spacy_wsd.architectures import convert_to_pytorch
from spacy_wsd.loading import get_wsd_component
from spacy_wsd.storage.bundled_models import locate_model
from spacy_wsd.targets.detection import find_targets
from spacy_wsd.targets.types import Passage
from spacy_wsd.text.tokenization import get_token_texts

TEXTS = ["She sat on the bank of the river.", "", "A crane waded among the reeds. " * 20]


def test_only_the_trained_part_ships():
    assert sum(path.stat().st_size for path in locate_model("large").iterdir()) <= 30_000_000


def test_tags_ranks_and_substitutes(large):
    wsd, doc = get_wsd_component(large), large(TEXTS[0])
    assert [span.text for span in doc.spans["senses"]] == ["sat", "bank", "river"]
    assert doc[4]._.sense == wsd.rank(doc[4])[0][0].key == "bank%1:17:01::"
    assert wsd.substitutes(large("She runs a bakery.")[1], 1) == ["operates"]


def test_answers_do_not_depend_on_the_batch_or_processes(large, get_annotations):
    alone = [get_annotations(large(text)) for text in TEXTS]
    assert list(map(get_annotations, large.pipe(TEXTS[::-1])))[::-1] == alone
    assert list(map(get_annotations, large.pipe(TEXTS, n_process=2, batch_size=1))) == alone


def test_a_glossary_is_saved_with_it_and_the_encoder_is_not(
    large, sprint, get_annotations, tmp_path
):
    nlp = pickle.loads(pickle.dumps(large))
    get_wsd_component(nlp).add_senses([sprint])
    doc = nlp("Our developers planned the features for two sprints.")
    assert doc[-2]._.sense == sprint["key"]
    nlp.to_disk(tmp_path)
    assert sum(path.stat().st_size for path in tmp_path.rglob("*")) < 40_000_000
    assert get_annotations(spacy.load(tmp_path)(doc.text)) == get_annotations(doc)


def test_the_float_backbone_of_a_gpu_agrees_with_int8(large, lexicon):
    pytest.importorskip("torch")
    from spacy_wsd.models.pytorch.backbone import Backbone

    wsd, words = get_wsd_component(large), get_token_texts(large.make_doc(TEXTS[0]))
    model = convert_to_pytorch(wsd.to_saved_model(), lexicon.inventory)
    encoder = model.context_encoder.encoder
    encoder.backbone = Backbone(encoder.backbone.source, int8=False)
    passages = [Passage(words, find_targets(words, lexicon))]
    (expected,), (logits,) = (
        wsd.sense_model.compute_logits(passages),
        model.compute_logits(passages),
    )
    assert np.abs(logits - expected).mean() < 0.1 * expected.std()


@pytest.mark.parametrize(
    ("blocked", "fix"),
    [("huggingface_hub", 'pip install ".[large]"'), ("torch", "hf download FacebookAI")],
)
def test_without_the_extra_or_the_download_it_names_the_fix(run_python, tmp_path, blocked, fix):
    program = f"""
import sys
sys.modules[{blocked!r}] = None
import spacy, spacy_wsd
nlp = spacy.blank("en")
nlp.add_pipe("wsd", config={{"pretrained": "large"}})
try:
    nlp("bank")
except spacy_wsd.WsdError as error:
    print(error)
"""
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    assert fix in run_python("-c", program, env=offline)
