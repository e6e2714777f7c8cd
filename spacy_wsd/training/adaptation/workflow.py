"""Adapt a distilled model with the tagged glosses and with fragments of SemCor."""

from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import cast

import spacy

from ...architectures import convert_to_pytorch
from ...corpora import masc
from ...corpora.dictionary import generate_example_docs
from ...corpora.docbins import read_docs, read_passages
from ...corpora.labelled_text import build_docs, is_held_out, read_labelled_texts
from ...errors import ModelError
from ...lexicon.lexicon import Lexicon
from ...models.onnx_model import OnnxModel
from ...models.pytorch.model import PyTorchModel
from ...storage.bundled_models import read_model
from ...storage.digests import compute_digest
from ...storage.model_files import write_model_directory
from ...storage.model_format import ModelType, SavedModel
from ...targets.detection import build_passage
from ...targets.training_targets import build_labelled_passages
from .example_mixing import MixingWeights, collect_examples, mix_examples
from .soft_labels import label_for_replay, label_fragments
from .trainer import train_on_soft_labels

# The fractions of each corpus that are replayed. WordNet's examples include imperatives, which
# resemble queries.
_SEMCOR_REPLAY_STRIDE = 3
_EXAMPLE_REPLAY_STRIDE = 3
_MASC_REPLAY_STRIDE = 2


def adapt_model(
    pretrained: str,
    corpus: Path,
    masc_path: Path,
    glosstag_path: Path | None,
    directory: Path,
    step_count: int,
    seed: int,
    sample_stride: int,
) -> None:
    """Adapt a model, and write it to `directory`/model-last. A rerun resumes the fine-tuning.

    Args:
        pretrained: An exported model without a glossary, by name or directory.
        corpus: The directory that `convert_corpora` wrote.
        masc_path: The MASC asset, whose text is replayed.
        glosstag_path: The tagged glosses. With None, the sense table is unchanged.
        directory: The directory for checkpoints and the model.
        step_count: The number of batches of 1,000 words.
        seed: Determines the order of the batches.
        sample_stride: Use only every Nth gloss and replayed text.

    Raises:
        DataError: If an asset is missing or damaged.
        ModelError: If `pretrained` is not such a model.
    """
    nlp, saved = spacy.blank("en"), read_model(pretrained)
    lexicon = Lexicon.from_files(saved.files)
    if saved.model_type != ModelType.ONNX or lexicon.glossary:
        raise ModelError(f"{pretrained}: expected an exported model without a glossary.")
    inventory = lexicon.inventory
    teacher = OnnxModel(saved.files, inventory)
    original_table = teacher.table = replace(teacher.table, temperature=1.0)
    if glosstag_path:
        texts = [text for text in read_labelled_texts(glosstag_path) if not is_held_out(text.text)]
        docs = build_docs(nlp, texts[::sample_stride], inventory)
        statistics = collect_examples(teacher, build_labelled_passages(docs, lexicon), inventory)
        teacher.table = mix_examples(original_table, statistics, inventory, MixingWeights())

    fragments = read_passages(corpus / "fragments.spacy", lexicon)
    replay_docs = chain(
        islice(read_docs(corpus / "train.spacy", nlp.vocab), None, None, _SEMCOR_REPLAY_STRIDE),
        generate_example_docs(
            nlp, lexicon, range(0, inventory.synset_count, _EXAMPLE_REPLAY_STRIDE * sample_stride)
        ),
        nlp.pipe(masc.read_texts(masc_path)[:: _MASC_REPLAY_STRIDE * sample_stride]),
    )
    replay = [passage for doc in replay_docs if (passage := build_passage(doc, lexicon)).targets]
    examples = [
        *label_fragments(teacher, fragments, lexicon),
        *label_for_replay(teacher, original_table, replay),
    ]

    model = cast(PyTorchModel, convert_to_pytorch(saved, inventory))
    model.table = teacher.table
    digest = compute_digest([teacher.table.to_bytes(), repr((step_count, seed, len(examples)))])
    train_on_soft_labels(model, examples, step_count, seed, directory / f"progress-{digest}.pt")
    files = model.to_files() | lexicon.to_files()
    write_model_directory(directory / "model-last", SavedModel(model.model_type, files))
