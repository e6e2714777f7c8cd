"""`spacy-wsd vocab`."""

import sys
from contextlib import closing
from itertools import chain
from typing import Annotated, Any

from typer import Option

from ..annotations.vocabulary import (
    VocabularyEntry,
    collect_vocabulary,
    merge_entries,
    sort_by_difficulty,
)
from ..errors import WsdError, require_extra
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
from .output_files import check_output_suffix, format_rows, open_output
from .tagging import Tagged, check_sources, load_tagger, tag_sources

_COLUMNS = ("front", "back", "word", "pos", "gloss", "sentence", "count", "translations", "key")
# Anki's file headers. With the key as its GUID, a second import updates a note. The column names
# are a comment: given `#columns`, Anki fills only fields of the same name, which it localizes.
_ANKI_HEADER = (
    f"#separator:tab\n#html:false\n#guid column:{_COLUMNS.index('key') + 1}\n"
    f"#tags column:{_COLUMNS.index('pos') + 1}\n#{'\t'.join(_COLUMNS)}\n"
)


def list_vocabulary(
    inputs: InputsArgument = None,
    output: OutputOption = None,
    top: Annotated[int | None, Option(min=1, help="List only this many senses.")] = None,
    translate: Annotated[
        str | None, Option(help="An installed lexicon of `wn`, such as omw-es:1.4.")
    ] = None,
    model: ModelOption = "small",
    glossary: GlossaryOption = None,
    replace: ReplaceOption = False,
    input_format: InputFormatOption = None,
    field: FieldOption = "text",
    threshold: ThresholdOption = 0.0,
    n_process: ProcessCountOption = 1,
) -> None:
    """List each sense of a document, hardest first, as TSV that Anki imports."""
    sources = list(resolve_sources(inputs or [STANDARD_INPUT], input_format, output or sys.stdout))
    check_sources(sources, glossary or (), model, output)
    if output:
        check_output_suffix(output, (".tsv", ".txt"))
    if translate:
        _check_lexicon(translate)
    nlp = load_tagger(model, glossary or (), replace, threshold=threshold)
    batches = tag_sources(nlp, sources, field, _collect_batch, n_process, show_progress=True)
    with closing(batches), open_output(output) as file:
        entries = sort_by_difficulty(merge_entries(chain.from_iterable(batches)))[:top]
        rows = (_build_row(entry, translate) for entry in entries)
        file.write((_ANKI_HEADER + format_rows(rows, "\t")).encode())


def _collect_batch(tagged: Tagged) -> list[VocabularyEntry]:
    return merge_entries(entry for doc, _ in tagged for entry in collect_vocabulary(doc))


def _build_row(entry: VocabularyEntry, lexicon: str | None) -> list[Any]:
    sense, count, sentence, _ = entry
    synset = sense.to_wn(lexicon) if lexicon else None
    translations = ", ".join(synset.lemmas()) if synset else ""
    front, back = (
        f"{sense.lemma} — {sentence}",
        " — ".join(filter(None, [translations, sense.gloss])),
    )
    return [
        front,
        back,
        sense.lemma,
        sense.pos,
        sense.gloss,
        sentence,
        count,
        translations,
        sense.key,
    ]


def _check_lexicon(specifier: str) -> None:
    require_extra("wn", "wn")
    import wn

    if not wn.lexicons(lexicon=specifier):
        raise WsdError(
            f"The lexicon {specifier!r} is not installed. Run: python -m wn download {specifier}"
        )
