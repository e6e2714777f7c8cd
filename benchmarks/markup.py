"""Measure how many senses change when markup is added to real text.

    python benchmarks/markup.py TEXTS... --output metrics/markup.json

TEXTS are text files, or directories or zip archives of them. Each paragraph is tagged with and
without one kind of markup. The metric is the percentage of the words, among those tagged in
either version, whose sense differs.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from random import Random

import typer
from spacy.language import Language
from spacy.tokens import Doc

from spacy_wsd.cli.reports import print_and_save
from spacy_wsd.corpora.raw_text import sample_paragraphs
from spacy_wsd.loading import load_pipeline

type Edit = tuple[int, str]
"""An offset in a text, and the string to insert there."""

WORD_PATTERN = re.compile(r"(?<![\w'’.-])[A-Za-z]+(?![\w'’-]|\.\w)")
LINE_LENGTH = 70


def add_note_marks(text: str, random: Random) -> Iterator[Edit]:
    for match in re.finditer(r"(?<=[a-z]{3})[.,]?(?= |$)", text):
        if random.random() < (0.5 if match[0] else 0.03):
            yield match.end(), random.choice(["[4]", "[12][13]", "[a]", "[citation needed]", "²"])


def add_emphasis(text: str, random: Random) -> Iterator[Edit]:
    pairs = [("*", "*"), ("**", "**"), ("_", "_"), ("~~", "~~"), ("<i>", "</i>"), ("<b>", "</b>")]
    for match in WORD_PATTERN.finditer(text):
        if random.random() < 0.1:
            yield from zip(match.span(), random.choice(pairs), strict=True)


def add_line_end_hyphens(text: str, random: Random) -> Iterator[Edit]:
    for match in WORD_PATTERN.finditer(text):
        if len(match[0]) > 5 and random.random() < 0.1:
            yield random.randrange(match.start() + 2, match.end() - 2), "-\n"


def add_quote_marks(text: str, random: Random) -> Iterator[Edit]:
    prefix, line_start = random.choice(["> ", ">> ", "> > "]), 0
    yield 0, prefix
    for match in re.finditer(" ", text):
        if match.end() - line_start > LINE_LENGTH:
            yield (line_start := match.end()), f"\n{prefix}"


EDITORS = {
    "note marks": add_note_marks,
    "emphasis": add_emphasis,
    "line-end hyphens": add_line_end_hyphens,
    "quote marks": add_quote_marks,
}


def list_character_senses(doc: Doc) -> list[str | None]:
    return [token._.sense for token in doc for _ in token.text_with_ws]


def count_changes(nlp: Language, text: str, edits: Iterable[Edit]) -> tuple[int, int]:
    """Return how many words of `text` change their sense under `edits`, and how many have one."""
    characters = [*text, ""]
    for offset, insertion in edits:
        characters[offset] = insertion + characters[offset]
    new_offsets = [end - 1 for end in accumulate(map(len, characters))]
    expected, actual = map(list_character_senses, nlp.pipe([text, "".join(characters)]))
    starts = [match.start() for match in WORD_PATTERN.finditer(text)]
    pairs = [(expected[i], actual[new_offsets[i]]) for i in starts]
    return sum(a != b for a, b in pairs), sum(map(any, pairs))


def main(
    texts: list[Path], words: int = 20_000, model: str = "small", output: Path | None = None
) -> None:
    nlp, paragraphs, report = load_pipeline(model), sample_paragraphs(texts, words), {}
    for name, editor in EDITORS.items():
        random = Random(0)
        counts = [count_changes(nlp, text, editor(text, random)) for text in paragraphs]
        changed_count, total_count = map(sum, zip(*counts, strict=True))
        report[name] = round(100 * changed_count / total_count, 2)
    print_and_save(report, output)


if __name__ == "__main__":
    typer.run(main)
