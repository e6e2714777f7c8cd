"""The steps of the `substitution` workflow."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import require_extra
from .options import CorpusArgument, MetricsOption
from .reports import add_to_report


def train_fit(
    texts: Annotated[
        list[Path], Argument(help="Text files, or directories or zip archives of them.")
    ],
    directory: Annotated[Path, Option("--folder", help="Where to write gru.safetensors.")],
    pipeline: Annotated[str, Option(help="Gives the vectors, tags and lemmas.")] = "en_core_web_md",
    words: Annotated[int, Option(min=1000, help="How many words to sample.")] = 1_200_000,
    width: Annotated[int, Option(min=1, help="The size of the GRUs.")] = 300,
    senses: Annotated[
        Path | None,
        Option(
            help="`convert`'s directory. Also train on its labels, for gru_supervised.safetensors."
        ),
    ] = None,
    output: MetricsOption = None,
) -> None:
    """Train the GRU fit function on raw text, by contrastive estimation."""
    require_extra("substitution", "torch", "sklearn")
    from ..experiments.substitution_workflows import train_gru

    add_to_report(train_gru(texts, directory, pipeline, words, width, senses), output)


def build_substitution_model(
    name: Annotated[str, Argument(help="The model's name in the metrics.")],
    fit: Annotated[str, Argument(help="A file from `train-fit`, or a masked language model.")],
    corpus: CorpusArgument,
    directory: Annotated[Path, Argument(help="The directory for the pipeline.")],
    examples_per_word: Annotated[
        int, Option(min=0, help="The most examples for one SVM. 0 trains none.")
    ] = 1000,
    output: MetricsOption = None,
) -> None:
    """Train a substitution model's SVMs, and report its F1 with and without them."""
    require_extra("substitution", "torch", "sklearn")
    from ..experiments.substitution_workflows import train_and_evaluate

    add_to_report(train_and_evaluate(name, fit, corpus, directory, examples_per_word), output)
