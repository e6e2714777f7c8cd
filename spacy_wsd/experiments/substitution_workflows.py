"""The steps of Standley's experiment, from raw text and the converted corpus to reports."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import spacy

from ..corpora.docbins import read_docs, read_passages
from ..corpora.raw_text import sample_paragraphs
from ..corpora.reader import CorpusReader
from ..lexicon.inventory import get_bundled_inventory
from ..lexicon.lexicon import Lexicon
from ..loading import get_wsd_component, load_pipeline
from ..models.substitution.gru import GRU_FILE, GruSubstituteModel
from ..models.substitution.model import SubstitutionModel
from ..storage.atomic_write import write_atomically
from .contrastive import (
    ContrastiveExamples,
    build_sense_examples,
    build_text_examples,
    compute_accuracy,
    train_contrastively,
)
from .substitution_report import tune_and_evaluate

_DEV_STRIDE = 50


def train_gru(
    texts: Sequence[Path],
    directory: Path,
    pipeline: str,
    word_count: int,
    width: int,
    corpus: Path | None,
) -> dict[str, Any]:
    """Train the GRU fit function, and return its accuracy on held-out data.

    Args:
        texts: The files of raw text.
        directory: Where to write gru.safetensors.
        pipeline: The spaCy pipeline that provides vectors, tags and lemmas.
        word_count: The number of words to sample.
        width: The size of the GRUs.
        corpus: The directory that `convert_corpora` wrote. If given, training continues on its
            labels and writes gru_supervised.safetensors.
    """
    spacy.util.fix_random_seed(0)
    nlp = spacy.load(pipeline, exclude=["parser", "ner"])
    model = GruSubstituteModel.from_vocab(nlp.vocab, width)

    def train_and_save(examples: ContrastiveExamples, name: str) -> None:
        train_contrastively(model, examples)
        directory.mkdir(parents=True, exist_ok=True)
        with write_atomically(directory / f"{name}.safetensors") as temporary_path:
            temporary_path.write_bytes(model.to_files()[GRU_FILE])

    paragraphs = sample_paragraphs(texts, word_count)
    dev = build_text_examples(nlp, paragraphs[::_DEV_STRIDE], model)
    del paragraphs[::_DEV_STRIDE]
    train = build_text_examples(nlp, paragraphs, model)
    train_and_save(train, "gru")
    report = {"contexts": len(train.words), "accuracy, raw text": compute_accuracy(model, dev)}
    if corpus:
        lexicon = Lexicon(get_bundled_inventory())
        train, dev = (
            build_sense_examples(read_passages(corpus / name, lexicon), lexicon, model)
            for name in ("train.spacy", "dev")
        )
        report["accuracy, senses, before supervision"] = compute_accuracy(model, dev)
        train_and_save(train, "gru_supervised")
        report["accuracy, senses, after supervision"] = compute_accuracy(model, dev)
    return {"gru_training": report}


def train_and_evaluate(
    name: str, fit: str, corpus: Path, directory: Path, examples_per_word: int
) -> dict[str, Any]:
    """Build a substitution pipeline in `directory` from `corpus`, and return its F1 under `name`.

    `fit` and `examples_per_word` are the settings of `spacy_wsd.Substitution.v1`.
    """
    settings = {"fit": fit, "examples_per_word": examples_per_word}
    nlp = load_pipeline(model={"@architectures": "spacy_wsd.Substitution.v1", **settings})
    wsd = get_wsd_component(nlp)
    reader = CorpusReader(corpus / "train.spacy", None, 1)
    wsd.initialize(lambda: reader(nlp), cache=corpus / "states")
    dev, test = (list(read_docs(corpus / split, nlp.vocab)) for split in ("dev", "test"))
    model = cast(SubstitutionModel, wsd.sense_model)
    report = tune_and_evaluate(name, model, wsd.lexicon, dev, test)
    directory.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(directory)
    return report
