"""Measure glossary senses that have a definition and no examples, and the `modern` glossary.

    python benchmarks/glossary_terms.py --output metrics/glossary-terms.json

The metrics are percentages: of the sentences in a glossary's sense that get it, and of those in
an ordinary sense that keep a WordNet sense. benchmarks/data/README.md describes the data.
"""

import csv
from collections.abc import Iterable
from pathlib import Path

import typer
from spacy.language import Language

from spacy_wsd.cli.reports import print_and_save
from spacy_wsd.loading import get_wsd_component, load_pipeline
from spacy_wsd.storage.text_files import read_lines

DATA_DIRECTORY = Path(__file__).parent / "data"


def read_rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(read_lines(DATA_DIRECTORY / name), delimiter="\t"))


def measure_glossary_rate(nlp: Language, sentences: Iterable[str]) -> float:
    """Return the percentage of `sentences` whose bracketed word gets a glossary's sense."""
    outcomes = []
    for sentence in sentences:
        doc = nlp(sentence.replace("[", "").replace("]", ""))
        token = next(token for token in doc if token.idx == sentence.index("["))
        outcomes.append(token._.sense in get_wsd_component(nlp).lexicon.glossary_senses)
    return 100 * sum(outcomes) / len(outcomes)


def measure_senses(
    nlp: Language, terms: Iterable[str], ordinary: Iterable[str]
) -> dict[str, float]:
    return {
        "term found": round(measure_glossary_rate(nlp, terms), 1),
        "ordinary sense kept": round(100 - measure_glossary_rate(nlp, ordinary), 1),
    }


def main(model: str = "small", output: Path | None = None) -> None:
    nlp, rows, report = load_pipeline(model), read_rows("glossary-terms.tsv"), {}
    get_wsd_component(nlp).add_senses(rows)
    for split in ("dev", "test"):
        terms, ordinary = (
            [text for row in rows if row["split"] == split for text in row[column].split("|")]
            for column in ("term_sentences", "ordinary_sentences")
        )
        report[split] = measure_senses(nlp, terms, ordinary)
    columns = zip(*(row.values() for row in read_rows("modern-sentences.tsv")), strict=True)
    report["modern"] = measure_senses(load_pipeline(model, glossary="modern"), *columns)
    print_and_save(report, output)


if __name__ == "__main__":
    typer.run(main)
