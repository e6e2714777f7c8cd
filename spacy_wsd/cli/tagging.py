"""What `tag` and `vocab` share: their pipeline, and the streaming of records through it."""

import re
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import cast

from spacy.language import Language
from spacy.tokenizer import Tokenizer as SpacyTokenizer
from spacy.tokens import Doc
from spacy.util import compile_infix_regex, compile_prefix_regex
from tqdm import tqdm

from ..lexicon.glossary import read_examples
from ..loading import get_wsd_component, load_pipeline
from ..storage.bundled_models import locate_model
from ..text.batching import batch_by_size
from .inputs import STANDARD_INPUT, Record, Source, read_records
from .overwrite_checks import check_output_is_not_input
from .workers import map_in_processes

_BATCH_SIZE = 256
_BATCH_LENGTH = 30_000
# spaCy's time grows with the square of a run of punctuation, so a longer run stays one token.
_MAX_SPLIT_LENGTH = 300
_INFIXES = (
    # A full stop before other punctuation, unless it ends an abbreviation such as "U.S.".
    r"""(?<=[a-z]{2})\.(?=[-—–"”)[<])""",
    r"""--+|[|;!?"“”—–)<>]|(?<!\])\(|\[|\](?!\()|(?<!\d)[,:](?!//)""",
)

type Tagged = Iterable[tuple[Doc, Record]]


def check_sources(
    sources: Iterable[Source], other_inputs: Iterable[Path], model: str, output: Path | None
) -> None:
    """Check that `output` is none of `sources`, `other_inputs` and the files of `model`.

    Raises:
        DataError: If it is.
    """
    values = (sys.stdin if source.value == STANDARD_INPUT else source.value for source in sources)
    files = [
        *(v for v in values if not isinstance(v, str)),
        *other_inputs,
        *locate_model(model).iterdir(),
    ]
    check_output_is_not_input(output or sys.stdout, files)


def load_tagger(
    model: str,
    glossaries: Iterable[Path],
    replace: bool,
    examples: Iterable[Path] = (),
    threshold: float = 0.0,
) -> Language:
    """Return a loaded pipeline for the options of the same names.

    Raises:
        WsdError: If the model or a file cannot be loaded.
    """
    nlp = load_pipeline(model, threshold=threshold)
    wsd = get_wsd_component(nlp)
    # Loading here gives a bad model one message, not one from each process.
    wsd.ensure_loaded()
    for path in glossaries:
        wsd.add_senses(path, replace)
    for path in examples:
        for key, sentences in read_examples(path).items():
            wsd.add_examples(key, sentences)
    return nlp


def adapt_tokenizer(nlp: Language) -> None:
    """Make `nlp` split words that punctuation or markup joins, and leave very long runs whole."""
    tokenizer = cast(SpacyTokenizer, nlp.tokenizer)
    tokenizer.prefix_search = compile_prefix_regex([*(nlp.Defaults.prefixes or ()), "[|]"]).search
    infixes = [*(nlp.Defaults.infixes or ()), *_INFIXES]
    tokenizer.infix_finditer = compile_infix_regex(infixes).finditer
    tokenizer.token_match = re.compile(rf"\S{{{_MAX_SPLIT_LENGTH + 1}}}").match


def tag_sources[Result](
    nlp: Language,
    sources: Iterable[Source],
    field: str,
    convert: Callable[[Tagged], Result],
    process_count: int,
    show_progress: bool,
) -> Generator[Result]:
    """Tag `sources` in batches, and yield the result of `convert` for each, in order.

    Args:
        nlp: The pipeline, whose tokenizer is adapted.
        sources: The inputs.
        field: The field of a JSON object that holds its text.
        convert: Runs in the workers. The Docs are invalid once it returns.
        process_count: The number of processes.
        show_progress: Whether to count tokens on standard error.
    """
    adapt_tokenizer(nlp)
    records = _number_records(sources, field)
    batches = batch_by_size(records, _BATCH_SIZE, _BATCH_LENGTH, lambda r: len(r.text or ""))
    interval = 0.5 if sys.stderr.isatty() else 10
    with (
        closing(
            map_in_processes(partial(_tag_batch, nlp, convert), batches, process_count)
        ) as results,
        tqdm(
            unit=" tokens",
            unit_scale=True,
            delay=2,
            disable=not show_progress,
            mininterval=interval,
        ) as bar,
    ):
        for result, token_count in results:
            bar.update(token_count)
            yield result


def _tag_batch[Result](
    nlp: Language, convert: Callable[[Tagged], Result], records: list[Record]
) -> tuple[Result, int]:
    # The memory zone keeps the vocabulary from growing with the input.
    with nlp.memory_zone():
        docs = list(nlp.pipe(cast(str, record.text or "") for record in records))
        return convert(zip(docs, records, strict=True)), sum(map(len, docs))


def _number_records(sources: Iterable[Source], field: str) -> Iterator[Record]:
    null_count = 0
    records = chain.from_iterable(read_records(source, field) for source in sources)
    for number, record in enumerate(records, 1):
        null_count += record.text is None
        yield record._replace(origin=record.origin | {"document": number})
    if null_count:
        message = f"records with a null {field!r}, left untagged: {null_count:,}"
        print(f"spacy-wsd: {message}", file=sys.stderr)
