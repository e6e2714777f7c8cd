"""`spacy-wsd tag`."""

import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Option

from ..annotations.extensions import describe_key
from ..annotations.labels import SPANS_KEY
from ..annotations.token_data import Expression, read_expressions, write_senses
from ..errors import WsdError
from ..lexicon.lookup import get_synset_senses
from ..storage.file_formats import FileFormat
from ..storage.text_files import read_lines
from .inputs import STANDARD_INPUT, resolve_sources
from .options import (
    FieldOption,
    GlossaryOption,
    InputFormatOption,
    InputsArgument,
    ModelOption,
    OutputOption,
    ProcessCountOption,
    ReplaceOption,
    ThresholdOption,
)
from .output_files import open_output
from .outputs import OutputFormat, encode_batch, select_output_format, write_chunks
from .tagging import Tagged, check_sources, load_tagger, tag_sources


def tag_inputs(
    inputs: InputsArgument = None,
    model: ModelOption = "small",
    glossary: GlossaryOption = None,
    replace: ReplaceOption = False,
    examples: Annotated[
        list[Path] | None, Option(help="A CSV or JSON file of keys and corrected sentences.")
    ] = None,
    output: OutputOption = None,
    output_format: Annotated[
        OutputFormat | None,
        Option(
            "--format", "-f", help="By default a table on a terminal, else by --output, else jsonl."
        ),
    ] = None,
    input_format: InputFormatOption = None,
    field: FieldOption = "text",
    threshold: ThresholdOption = 0.0,
    under: Annotated[
        list[str] | None,
        Option(help="Keep only the senses below this synset, and the records that have one."),
    ] = None,
    only: Annotated[
        Path | None,
        Option(help="Keep only the senses whose keys this file lists, as vocab's does."),
    ] = None,
    alternatives: Annotated[int, Option(min=0, help="The most runners-up in HTML output.")] = 2,
    n_process: ProcessCountOption = 1,
) -> None:
    """Tag text. Raganato XML gives an `id key` line for each instance."""
    sources = list(resolve_sources(inputs or [STANDARD_INPUT], input_format, output or sys.stdout))
    check_sources(
        sources, [*(glossary or ()), *(examples or ()), *filter(None, [only])], model, output
    )
    benchmarks = [Path(s.value) for s in sources if s.file_format == FileFormat.RAGANATO]
    if benchmarks and (len(benchmarks) < len(sources) or output_format or under or only):
        raise WsdError(
            f"{benchmarks[0]}: Raganato XML gives key lines. Pass no other input, and no "
            "--format, --under or --only."
        )
    output_format = (
        OutputFormat.TABLE if benchmarks else select_output_format(output_format, output)
    )
    synsets = {cast(str, get_synset_senses(name)[0].synset) for name in under or ()}
    keys = _read_key_list(only) if only else None
    nlp = load_tagger(model, glossary or (), replace, examples or (), threshold)
    if benchmarks:
        from ..evaluation.key_files import generate_key_lines

        with open_output(output) as file:
            file.writelines(generate_key_lines(nlp, benchmarks))
        return
    convert = partial(_convert_batch, output_format, alternatives, synsets, keys)
    # A progress bar would break up results that go to the same terminal.
    show_progress = output is not None or not sys.stdout.isatty()
    chunks = tag_sources(nlp, sources, field, convert, n_process, show_progress)
    with closing(chunks), open_output(output) as file:
        write_chunks(chunks, output_format, file)


def _convert_batch(
    output_format: OutputFormat,
    alternative_count: int,
    synsets: set[str],
    keys: set[str] | None,
    tagged: Tagged,
) -> Any:
    def is_selected(expression: Expression) -> bool:
        if keys is not None and expression.key not in keys:
            return False
        sense = describe_key(expression.key, expression.candidates)
        return not synsets or (sense is not None and not synsets.isdisjoint(sense.hypernyms))

    if synsets or keys is not None:
        tagged = list(tagged)
        for doc, _ in tagged:
            write_senses(doc, filter(is_selected, read_expressions(doc)))
        tagged = [(doc, record) for doc, record in tagged if not synsets or doc.spans[SPANS_KEY]]
    return encode_batch(tagged, output_format, alternative_count)


def _read_key_list(path: Path) -> set[str]:
    """Return the last tab-separated cell of each line."""
    return {line.rpartition("\t")[2].strip() for line in read_lines(path)}
