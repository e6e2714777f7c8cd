"""Measure `add_examples`: correct a sense with three of its errors, and tag the word's other uses.

    python benchmarks/corrections.py output/corpus/domains/pmb.spacy

For each word, the sense with the most errors is corrected. The metrics are the accuracy, before
and after, on the remaining uses of that sense and on the uses of the word's other senses.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer
from spacy.language import Language
from spacy.vocab import Vocab

from spacy_wsd.annotations.labels import get_labels
from spacy_wsd.cli.reports import print_and_save
from spacy_wsd.corpora.docbins import read_docs
from spacy_wsd.errors import DataError
from spacy_wsd.lexicon.sense_keys import parse_sense_key
from spacy_wsd.loading import get_wsd_component, load_pipeline

EXAMPLE_COUNT = 3
MAX_USE_COUNT = 40


class Use(NamedTuple):
    text: str
    offset: int
    keys: list[str]


def list_outcomes(nlp: Language, uses: Sequence[Use]) -> list[bool]:
    docs = nlp.pipe(use.text for use in uses)
    return [
        any(token.idx == use.offset and token._.sense in use.keys for token in doc)
        for use, doc in zip(uses, docs, strict=True)
    ]


def main(docbin: Path, model: str = "small", output: Path | None = None) -> None:
    nlp = load_pipeline(model)
    uses_by_word: dict[tuple, list[Use]] = defaultdict(list)
    for doc in read_docs(docbin, Vocab()):
        for tokens, keys in get_labels(doc):
            if (
                len(tokens) == 1
                and len(uses := uses_by_word[parse_sense_key(keys[0])[:2]]) < MAX_USE_COUNT
            ):
                uses.append(Use(doc.text, doc[tokens[0]].idx, keys))
    outcomes = defaultdict(list)
    for uses in (uses for uses in uses_by_word.values() if len(uses) > EXAMPLE_COUNT + 1):
        before = list_outcomes(nlp, uses)
        errors = [use for use, is_correct in zip(uses, before, strict=True) if not is_correct]
        key, count = max(
            Counter(use.keys[0] for use in errors).items(), key=itemgetter(1), default=("", 0)
        )
        if count < EXAMPLE_COUNT:
            continue
        examples = [use for use in errors if use.keys[0] == key][:EXAMPLE_COUNT]
        with suppress(DataError):
            get_wsd_component(nlp).add_examples(key, [use.text for use in examples])
        for use, *results in zip(uses, before, list_outcomes(nlp, uses), strict=True):
            if use not in examples:
                outcomes["corrected sense" if key in use.keys else "other senses"].append(results)
    report = {
        name: {
            "uses": len(rows),
            **dict(
                zip(("before", "after"), (100 * np.mean(rows, 0)).round(1).tolist(), strict=True)
            ),
        }
        for name, rows in outcomes.items()
    }
    print_and_save(report, output)


if __name__ == "__main__":
    typer.run(main)
