from copy import deepcopy

import numpy as np
import pytest

from spacy_wsd.architectures import convert_to_pytorch
from spacy_wsd.storage.bundled_models import read_model
from spacy_wsd.targets.detection import build_passage
from spacy_wsd.targets.types import CandidatePairs

torch = pytest.importorskip("torch")

TEXTS = [
    "She sat on the bank of the river and watched a crane.",
    "The bank raised its interest rate, and turned the offer down.",
    "He plays bass in a band, and fishes for bass in the spring.",
]


@pytest.fixture(scope="module")
def distillation_data(nlp, wsd, tmp_path_factory):
    """The bundled model as a teacher of its own first layer."""
    from spacy_wsd.models.pytorch.context_encoder import ContextEncoder
    from spacy_wsd.models.pytorch.transformer import TransformerEncoder
    from spacy_wsd.training.distillation.teacher import Teacher

    files = read_model("small").files
    passages = [build_passage(nlp.make_doc(text), wsd.lexicon) for text in TEXTS]
    teacher = Teacher(files, wsd.lexicon.inventory, passages, 48, tmp_path_factory.mktemp("cache"))
    tensors = ContextEncoder.from_files(files).encoder.state_dict()
    first = {
        name: t for name, t in tensors.items() if not name.startswith(("layers.1", "layers.2"))
    }
    torch.manual_seed(0)
    examples = list(teacher.generate_examples(wsd.sense_model.window_splitter))
    return ContextEncoder(TransformerEncoder(first), 48, 16), teacher.table, examples, passages


def test_a_narrower_table_keeps_the_teachers_scores(distillation_data, wsd):
    _, table, examples, passages = distillation_data
    model = convert_to_pytorch(wsd.to_saved_model(), wsd.lexicon.inventory)
    for example, logits in zip(examples, model.compute_logits(passages), strict=True):
        narrowed = table.compute_logits(
            example.embeddings.astype(np.float32), CandidatePairs.from_targets(example.targets)
        )
        assert narrowed / model.table.temperature == pytest.approx(logits, abs=0.05)


def test_the_student_learns_and_an_interrupted_run_ends_the_same(
    distillation_data, tmp_path, monkeypatch
):
    from spacy_wsd.models.pytorch.transformer import WindowTensors
    from spacy_wsd.training.distillation import trainer

    context_encoder, table, examples, _ = distillation_data
    student = trainer.Student(deepcopy(context_encoder), table, examples)
    student.context_encoder.encoder.pieces.requires_grad_()
    one_step, uninterrupted, stopped, resumed = (deepcopy(student) for _ in range(4))
    trainer.train_student(one_step, examples, 1, tmp_path / "begun.pt")
    trainer.train_student(uninterrupted, examples, 30, tmp_path / "whole.pt")
    windows = [WindowTensors.from_window(example.window, "cpu") for example in examples]
    expected = np.concatenate(
        [example.embeddings[:, :48] for example in examples], dtype=np.float32
    )
    before, after = (
        np.var(s.context_encoder(windows)[0].numpy(force=True)[:, :48] - expected)
        for s in (one_step, uninterrupted)
    )
    assert after < before / 2

    def interrupt(steps, *_, **__):
        yield from steps[:25]
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer.checkpoints, "CHECKPOINT_INTERVAL", 20)
        patch.setattr(trainer, "tqdm", interrupt)
        trainer.train_student(stopped, examples, 30, tmp_path / "parts.pt")
    assert (tmp_path / "parts.pt").exists()
    trainer.train_student(resumed, examples, 30, tmp_path / "parts.pt")
    assert all(map(torch.equal, resumed.parameters(), uninterrupted.parameters(), strict=True))
    assert not torch.equal(
        uninterrupted.context_encoder.encoder.pieces.weight, context_encoder.encoder.pieces.weight
    )
