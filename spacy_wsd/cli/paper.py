"""The steps of the `paper` workflows."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import require_extra
from ..experiments.choubey_huang_workflows import compare_variants, measure_verb_transfer
from .options import AssetArgument, CorpusArgument, GpuOption, MetricsOption
from .reports import print_and_save

ConfigArgument = Annotated[Path, Argument(help="A config such as configs/paper.cfg.")]
DirectoryArgument = Annotated[Path, Argument(help="The directory for the trained pipelines.")]
StepsOption = Annotated[int, Option(min=0, help="How many steps to train. 0 keeps the config's.")]


def train_variants(
    config: ConfigArgument,
    corpus: CorpusArgument,
    directory: DirectoryArgument,
    steps: StepsOption = 0,
    gpu_id: GpuOption = -1,
    vectors: Annotated[str | None, Option(help="A pipeline with word vectors.")] = None,
    output: MetricsOption = None,
) -> None:
    """Train Choubey and Huang's variants, and report Tables 3 and 5. A rerun resumes."""
    require_extra("paper", "torch")
    report = compare_variants(config, corpus, directory, steps, vectors, gpu_id)
    print_and_save(report, output)


def train_verb_variants(
    config: ConfigArgument,
    corpus: CorpusArgument,
    verbnet: AssetArgument,
    directory: DirectoryArgument,
    steps: StepsOption = 0,
    batch: Annotated[int, Option(min=0, help="With --steps, the words in a batch.")] = 0,
    gpu_id: GpuOption = -1,
    output: MetricsOption = None,
) -> None:
    """Train on verbs in and out of rare verbs' classes, and report Table 6. A rerun resumes."""
    require_extra("paper", "torch")
    report = measure_verb_transfer(config, corpus, verbnet, directory, steps, batch, gpu_id)
    print_and_save(report, output)
