"""Build the default model from a teacher and unlabelled text."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import fix_random_seed, load_config

from ...corpora import masc
from ...corpora.dictionary import generate_dictionary_docs
from ...corpora.docbins import read_docs
from ...lexicon.lexicon import Lexicon
from ...models.pytorch.build import HIDDEN_WIDTH, load_pruned_mpnet
from ...models.pytorch.context_encoder import ContextEncoder
from ...models.pytorch.model import PyTorchModel
from ...models.pytorch.sense_encoder import FrozenSenseEncoder
from ...models.windows import WindowSplitter
from ...storage.bundled_models import read_model
from ...storage.digests import compute_digest
from ...storage.model_files import write_model_directory
from ...storage.model_format import SavedModel
from ...targets.detection import build_passage
from .teacher import Teacher
from .trainer import Student, train_student


def distill_student(
    config: Path,
    corpus: Path,
    archive: Path,
    teacher: str,
    directory: Path,
    steps: int,
    compressed_steps: int,
    sample_stride: int,
) -> None:
    """Distil a student, and write it to `directory`/model-last. A rerun resumes.

    Args:
        config: Gives the student's shape.
        corpus: The directory that `convert_corpora` wrote.
        archive: The MASC asset.
        teacher: A bundled model's name, or the directory of a saved pipeline.
        directory: The directory for checkpoints and the model.
        steps: The number of training steps.
        compressed_steps: The number of steps after low-rank compression, or 0 for none.
        sample_stride: Use only every Nth text.
    """
    shape = load_config(config)["components"]["wsd"]["model"]
    files = read_model(teacher).files
    lexicon = Lexicon.from_files(files)
    docs = _read_training_docs(spacy.blank("en"), corpus, archive, lexicon, sample_stride)
    passages = [passage for doc in docs if (passage := build_passage(doc, lexicon)).targets]
    fix_random_seed(0)
    encoder, tokenizer = load_pruned_mpnet(
        passages, shape["encoder"], shape["depth"], shape["inner_width"]
    )
    context_encoder = ContextEncoder(encoder, shape["width"], HIDDEN_WIDTH)
    teacher_model = Teacher(
        files, lexicon.inventory, passages, context_encoder.width, corpus / "states"
    )
    directory.mkdir(parents=True, exist_ok=True)
    examples = list(teacher_model.generate_examples(WindowSplitter(tokenizer)))
    student = Student(context_encoder, teacher_model.table, examples)
    run = f"progress-{compute_digest([*files.values(), repr((shape, steps, len(passages)))])}"
    train_student(student, examples, steps, directory / f"{run}.pt")
    if compressed_steps:
        student.compress_encoder()
        train_student(
            student, examples, compressed_steps, directory / f"{run}-{compressed_steps}.pt"
        )
    model = PyTorchModel(tokenizer, context_encoder, FrozenSenseEncoder(teacher_model.table))
    saved = SavedModel(model.model_type, model.to_files() | lexicon.to_files())
    write_model_directory(directory / "model-last", saved)


def _read_training_docs(
    nlp: Language, corpus: Path, archive: Path, lexicon: Lexicon, sample_stride: int
) -> Iterator[Doc]:
    modern = nlp.pipe(masc.read_texts(archive)[::sample_stride])
    semcor = read_docs(corpus / "train.spacy", nlp.vocab)
    return chain(semcor, generate_dictionary_docs(nlp, lexicon, sample_stride), modern)
