"""`spacy-wsd evaluate` and `spacy-wsd ablate`."""

from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

from spacy.language import Language
from spacy.tokens import Doc
from typer import Argument, Option

from ..annotations.labels import COMPLETE_KEY, INSTANCES_KEY, SPANS_KEY
from ..corpora import raganato
from ..corpora.convert import read_counts
from ..corpora.docbins import list_docbin_files
from ..corpora.user_annotations import AnnotationReader
from ..errors import DataError
from ..evaluation.ablation import generate_ablations
from ..evaluation.error_analysis import ERROR_COLUMNS, list_errors
from ..evaluation.instances import (
    GIVEN_TARGETS,
    RAW_TEXT,
    Answers,
    Predictions,
    number_documents,
    predict_all,
)
from ..evaluation.key_files import read_key_files
from ..evaluation.reports import (
    build_benchmark_report,
    build_corpus_report,
    build_given_target_report,
    compute_differences,
)
from ..lexicon.lexicon import Lexicon
from ..loading import get_wsd_component, load_pipeline
from ..storage.file_formats import FileFormat
from .options import GlossaryOption, MetricsOption, ModelOption, ReplaceOption
from .output_files import check_output_suffix, format_rows, open_output
from .overwrite_checks import check_output_is_not_input
from .reports import print_table, save_report
from .tagging import load_tagger

DataArgument = Annotated[
    list[Path],
    Argument(help="X.data.xml beside X.gold.key.txt, JSON Lines, a DocBin or a directory of them."),
]
CountsOption = Annotated[
    Path | None,
    Option(help="`convert`'s semcor-counts.json, for the most frequent sense and F1 by frequency."),
]


def evaluate_model(
    data: DataArgument,
    model: ModelOption = "small",
    glossary: GlossaryOption = None,
    replace: ReplaceOption = False,
    keys: Annotated[
        list[Path] | None, Option(help="A file of `id key` lines to score instead of the model.")
    ] = None,
    compare: Annotated[
        str | None, Option(help="A model or a key file to compare with, by a paired bootstrap.")
    ] = None,
    errors: Annotated[Path | None, Option(help="Write each wrong answer to this TSV file.")] = None,
    counts: CountsOption = None,
    output: MetricsOption = None,
) -> None:
    """Report F1 with given targets and from raw text, beside the baselines."""
    paths = list(chain.from_iterable(map(list_docbin_files, data)))
    inputs = [*paths, *map(raganato.get_gold_path, paths), *(keys or ()), *(glossary or ())]
    for file in (output, errors):
        check_output_is_not_input(file, [*inputs, *map(Path, filter(None, [counts, compare]))])
    if errors:
        check_output_suffix(errors, (".tsv", ".txt"))
    nlp = load_tagger(model, glossary or (), replace)
    lexicon = get_wsd_component(nlp).lexicon
    frequencies = read_counts(counts) if counts else None
    reports: dict[str, Any] = {}
    error_rows = [list(ERROR_COLUMNS)]
    for path in paths:
        docs = _read_gold_docs(nlp, path)
        print(path)
        predictions = (
            Predictions(read_key_files(keys, docs), []) if keys else predict_all(nlp, docs)
        )
        report = _report_scores(docs, predictions, lexicon, frequencies)
        if baseline := _predict_baseline(compare, docs, predictions, bool(keys)):
            report["differences"] = compute_differences(
                docs, predictions.systems, baseline, lexicon
            )
            print_table(report["differences"])
        if errors:
            error_rows += list_errors(docs, predictions.systems, lexicon)
        name = path.name.split(".")[0]
        reports[str(path) if name in reports else name] = report
    save_report(reports, output)
    if errors:
        with open_output(errors) as errors_file:
            errors_file.write(format_rows(error_rows, "\t").encode())


def ablate_model(
    checkpoint: Annotated[Path, Argument(help="A model that `spacy train` saved.")],
    data: Annotated[Path, Argument(help="X.data.xml beside X.gold.key.txt, or its DocBin.")],
    counts: CountsOption = None,
    output: MetricsOption = None,
) -> None:
    """Report a checkpoint's F1 in torch, with and without the gloss and example terms."""
    check_output_is_not_input(output, filter(None, [data, raganato.get_gold_path(data), counts]))
    frequencies = read_counts(counts) if counts else None
    docs = _read_gold_docs(load_pipeline(), data)
    report = {
        name: build_given_target_report(nlp, docs, frequencies)
        for name, nlp in generate_ablations(checkpoint)
    }
    print_table(report)
    save_report(report, output)


def _report_scores(
    docs: list[Doc], predictions: Predictions, lexicon: Lexicon, counts: dict[str, int] | None
) -> dict[str, Any]:
    if not any(doc.spans.get(INSTANCES_KEY) for doc in docs):
        corpus_report = build_corpus_report(docs, predictions, lexicon)
        print_table({"%": corpus_report})
        return corpus_report
    report = build_benchmark_report(docs, predictions, lexicon, counts)
    print_table({**report["f1"], "instances": report["instances"]})
    if "calibration_error" in report:
        print(f"Expected calibration error, raw text: {report['calibration_error']}\n")
    return report


def _predict_baseline(
    compare: str | None, docs: list[Doc], predictions: Predictions, has_key_files: bool
) -> dict[str, Answers]:
    """Return the answers to compare with: those of `compare`, or the first of several key files."""
    if compare is None:
        is_comparable = has_key_files and len(predictions.systems) > 1
        return dict(islice(predictions.systems.items(), 1)) if is_comparable else {}
    if Path(compare).is_file():
        return read_key_files([Path(compare)], docs)
    systems = predict_all(load_pipeline(compare), docs).systems
    return {compare: systems[GIVEN_TARGETS], RAW_TEXT: systems[RAW_TEXT]}


def _read_gold_docs(nlp: Language, path: Path) -> list[Doc]:
    if FileFormat.from_path(path) == FileFormat.RAGANATO:
        docs = raganato.read_file(nlp, path, with_gold=True)
    else:
        reader = AnnotationReader(nlp, get_wsd_component(nlp).lexicon)
        docs = list(reader.read_docs(path))
        if reader.dropped:
            print(reader.format_summary())
    if not any(doc.spans.get(SPANS_KEY) or doc.spans.get(COMPLETE_KEY) for doc in docs):
        raise DataError(f"{path}: has no gold senses.")
    return number_documents(docs)
