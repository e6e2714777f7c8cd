"""The steps of project.yml that spaCy has no command for."""

from pathlib import Path
from random import Random
from typing import Annotated

from typer import Argument, Option

from ..corpora.convert import convert_corpora
from ..corpora.docbins import write_docs
from ..corpora.domain_sets import DomainAssets
from ..corpora.user_annotations import AnnotationReader
from ..corpora.wordnet import read_wordnet
from ..errors import DataError, require_extra
from ..loading import get_wsd_component, load_pipeline
from .options import AssetArgument, CorpusArgument, ModelOption, StrideOption


def convert_assets(
    wordnet: AssetArgument,
    semcor: AssetArgument,
    raganato: AssetArgument,
    output: Annotated[Path, Argument(help="The directory to write.")],
    masc: Annotated[str, Option(help="MASC, for a development set.")] = "",
    glosstag: Annotated[str, Option(help="The tagged glosses, for a development set.")] = "",
    pmb: Annotated[str, Option(help="The Parallel Meaning Bank, for a development set.")] = "",
    sample_stride: StrideOption = 1,
) -> None:
    """Check the assets, and write the inventory and DocBins."""
    assets = DomainAssets(*(Path(path) if path else None for path in (masc, glosstag, pmb)))
    tags = convert_corpora(wordnet, semcor, raganato, output, assets, sample_stride)
    print(
        f"Read {tags['read']:,} SemCor sense tags: {tags['names']:,} give a name its "
        f"class, and {tags['unknown']:,} have a key that WordNet lacks."
    )


def convert_annotations(
    files: Annotated[list[Path], Argument(help="DocBin, JSON Lines or Raganato XML files.")],
    output: Annotated[
        Path, Option("--output", "-o", help="The directory for train.spacy and dev.spacy.")
    ],
    model: ModelOption = "small",
    dev_share: Annotated[
        float, Option(min=0, max=0.9, help="The fraction of documents to hold out.")
    ] = 0.2,
) -> None:
    """Check your own annotations and split them for fine-tuning."""
    nlp = load_pipeline(model)
    reader = AnnotationReader(nlp, get_wsd_component(nlp).lexicon)
    docs = [doc for path in files for doc in reader.read_docs(path)]
    print(reader.format_summary())
    if len(docs) < 2:
        raise DataError("Fine-tuning needs two or more documents with usable labels.")
    Random(0).shuffle(docs)
    dev_count = max(int(dev_share * len(docs)), 1)
    write_docs(docs[:dev_count], output / "dev.spacy")
    write_docs(docs[dev_count:], output / "train.spacy")


def embed_wordnet(
    wordnet: AssetArgument,
    output: Annotated[Path, Argument(help="The .npy file to write.")],
    encoder: Annotated[
        str, Option(help="A sentence encoder's name or directory.")
    ] = "sentence-transformers/all-MiniLM-L6-v2",
    strong_encoder: Annotated[
        str | None, Option(help="A better, slower one, for the synsets of ambiguous words.")
    ] = None,
    sample_stride: StrideOption = 1,
) -> None:
    """Embed WordNet's glosses for training. A rerun resumes."""
    require_extra("train", "torch", "transformers")
    from ..training.gloss_embeddings import embed_glosses, save_array

    cache = output.with_name("glosses.cache")
    save_array(
        embed_glosses(read_wordnet(wordnet), encoder, strong_encoder, cache, sample_stride), output
    )


def distill_model(
    config: Annotated[Path, Argument(help="Gives the student's shape, as configs/small.cfg does.")],
    corpus: CorpusArgument,
    masc: AssetArgument,
    output: Annotated[Path, Argument(help="The directory for checkpoints and model-last.")],
    teacher: Annotated[str, Option(help="large, or a saved pipeline's directory.")] = "large",
    steps: Annotated[int, Option(min=1, help="How many batches of 2,000 word pieces.")] = 5600,
    compressed_steps: Annotated[
        int, Option(min=0, help="Then compress it, for speed, and train this many more.")
    ] = 0,
    sample_stride: StrideOption = 1,
) -> None:
    """Distil a trained model into a shallow encoder. A rerun resumes."""
    require_extra("train", "torch", "transformers", "onnx")

    from ..training.distillation.workflow import distill_student

    distill_student(config, corpus, masc, teacher, output, steps, compressed_steps, sample_stride)


def adapt_distilled_model(
    model: Annotated[str, Argument(help="The directory of an exported pipeline.")],
    corpus: CorpusArgument,
    masc: AssetArgument,
    output: Annotated[Path, Argument(help="The directory for checkpoints and model-last.")],
    glosstag: Annotated[str, Option(help="The tagged glosses, as .jsonl.xz.")] = "",
    steps: Annotated[int, Option(min=1, help="The number of batches of 1,000 words.")] = 1500,
    seed: Annotated[int, Option(help="Determines the order of the batches.")] = 0,
    sample_stride: StrideOption = 1,
) -> None:
    """Adapt a model to rare senses, queries, headlines and chat. A rerun resumes."""
    require_extra("train", "torch")
    from ..training.adaptation.workflow import adapt_model

    glosstag_path = Path(glosstag) if glosstag else None
    adapt_model(model, corpus, masc, glosstag_path, output, steps, seed, sample_stride)


def export_model(
    checkpoint: Annotated[Path, Argument(help="A model that `spacy train` saved.")],
    dev: Annotated[Path, Argument(help="A DocBin, or a directory of them, to calibrate on.")],
    output: Annotated[Path, Argument(help="The directory for the pipeline.")],
    gloss_sample: Annotated[
        int, Option(min=1, help="The number of glosses to fit the gloss map on.")
    ] = 20_000,
) -> None:
    """Export a checkpoint as an int8 pipeline that runs without torch."""
    require_extra("train", "torch", "onnx", "onnxscript")
    from ..training.export import export_pipeline, save_pipeline

    save_pipeline(export_pipeline(checkpoint, dev, gloss_sample), output)
    print(f"Saved {output}")
