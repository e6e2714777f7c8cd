"""Measure glossaries on CoarseWSD-20, whose senses WordNet partly lacks.

    python benchmarks/coarsewsd.py DIRECTORY --output metrics/glossary.json

Each class is a sense that replaces WordNet's, with its name as the gloss and its
first training sentences as the examples. DIRECTORY has a directory for each word.
"""

import json
from collections import defaultdict
from pathlib import Path

import typer

from spacy_wsd.cli.reports import print_and_save
from spacy_wsd.loading import get_wsd_component, load_pipeline

EXAMPLE_COUNTS = (0, 1, 3, 10)
TEST_ITEMS_PER_SENSE = 25


def read_split(word: Path, split: str) -> dict[str, list[tuple[int, str]]]:
    """Return each class's sentences, with the character at which the word starts."""
    lines, labels = (
        (word / f"{split}.{part}.txt").read_text("utf-8").strip().split("\n")
        for part in ("data", "gold")
    )
    items = defaultdict(list)
    for line, label in zip(lines, labels, strict=True):
        position, text = line.split("\t")
        start = sum(len(token) + 1 for token in text.split(" ")[: int(position)])
        items[label].append((start, text))
    return items


def measure_accuracy(words: list[Path], model: str, example_count: int) -> float:
    nlp = load_pipeline(model)
    entries, tests = [], []
    for word in words:
        train, test = read_split(word, "train"), read_split(word, "test")
        for label, name in json.loads((word / "classes_map.txt").read_text("utf-8")).items():
            key, examples = (
                f"{word.name}:{label}",
                [text for _, text in train[label][:example_count]],
            )
            entries.append(
                {"key": key, "lemma": word.name, "pos": "NOUN", "gloss": name, "examples": examples}
            )
            tests += [(text, (start, key)) for start, text in test[label][:TEST_ITEMS_PER_SENSE]]
    get_wsd_component(nlp).add_senses(entries, replace=True)
    correct_count = sum(
        any(token.idx == start and token._.sense == key for token in doc)
        for doc, (start, key) in nlp.pipe(tests, as_tuples=True)
    )
    return round(100 * correct_count / len(tests), 1)


def main(directory: Path, model: str = "small", output: Path | None = None) -> None:
    words = sorted(path.parent for path in directory.glob("*/classes_map.txt"))
    report = {f"{n} examples": measure_accuracy(words, model, n) for n in EXAMPLE_COUNTS}
    print_and_save(report, output)


if __name__ == "__main__":
    typer.run(main)
