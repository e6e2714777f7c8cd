"""The options and arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..storage.file_formats import FileFormat

ModelOption = Annotated[
    str, Option("--model", "-m", help="small, large, or a saved pipeline's directory.")
]
MetricsOption = Annotated[
    Path | None, Option("--output", "-o", help="Also write the metrics as JSON.")
]
StrideOption = Annotated[int, Option("--step", min=1, help="Use only every Nth item.")]
GpuOption = Annotated[int, Option(help="The GPU's index, or -1 for the CPU.")]
AssetArgument = Annotated[Path, Argument(help="A zip archive or a directory.")]
CorpusArgument = Annotated[Path, Argument(help="The directory that `convert` wrote.")]
InputsArgument = Annotated[
    list[str] | None,
    Argument(help="Text in quotes, files or directories. Standard input if none, or for -."),
]
OutputOption = Annotated[Path | None, Option("--output", "-o", help="The file to write.")]
InputFormatOption = Annotated[
    FileFormat | None, Option(help="By default as each file's suffix says, else text.")
]
FieldOption = Annotated[str, Option(help="The field of a JSON Lines record that holds its text.")]
GlossaryOption = Annotated[
    list[Path] | None, Option(help="A CSV or JSON file of your own senses, or `modern`.")
]
ReplaceOption = Annotated[
    bool, Option("--replace", help="Hide WordNet's senses of the glossary's words.")
]
ThresholdOption = Annotated[float, Option(min=0, max=1, help="Leave less certain words untagged.")]
ProcessCountOption = Annotated[int, Option(min=1, help="The number of processes.")]
