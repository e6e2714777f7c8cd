"""Measure the part of speech that queries and chat lines get.

    python benchmarks/fragments.py output/corpus --output metrics/fragments.json

The nouns are the 200 that SemCor tags most often as an animal, artifact, food or plant, among
those that are also verbs and at least twice as frequent as nouns. The chat lines are the
sentences of domains/pmb.spacy that begin with "I", without their final punctuation.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import typer
from spacy.language import Language
from spacy.vocab import Vocab

from spacy_wsd.cli.reports import print_and_save
from spacy_wsd.corpora.convert import COUNTS_FILE, read_counts
from spacy_wsd.corpora.docbins import read_docs
from spacy_wsd.corpora.domain_sets import DOMAINS_DIRECTORY
from spacy_wsd.lexicon.lookup import get_senses
from spacy_wsd.lexicon.sense_keys import parse_sense_key
from spacy_wsd.loading import load_pipeline

NOUN_COUNT = 200
SUPERSENSE_FILES = ("05", "06", "13", "20")


def list_nouns(counts: Mapping[str, int]) -> list[str]:
    concrete_counts: Counter[str] = Counter()
    verb_counts: Counter[str] = Counter()
    for key, count in counts.items():
        lemma, pos, lexicographer_file = parse_sense_key(key)
        concrete_counts[lemma] += count * (lexicographer_file in SUPERSENSE_FILES)
        verb_counts[lemma] += count * (pos == "VERB")
    return [
        lemma
        for lemma, count in concrete_counts.most_common(10 * NOUN_COUNT)
        if lemma.isalpha() and count >= 2 * verb_counts[lemma] and get_senses(lemma, "VERB")
    ][:NOUN_COUNT]


def measure_first_token(nlp: Language, texts: Sequence[str], pos: str) -> float:
    """Return the percentage of `texts` whose first token has a sense in `pos`, or none for ""."""
    tags = [parse_sense_key(doc[0]._.sense_key).pos for doc in nlp.pipe(texts)]
    return round(100 * tags.count(pos) / len(tags), 1)


def main(corpus: Path, model: str = "small", output: Path | None = None) -> None:
    nlp, nouns = load_pipeline(model), list_nouns(read_counts(corpus / COUNTS_FILE))
    report = {
        f"{template.format('X')!r} read as a noun": measure_first_token(
            nlp, list(map(template.format, nouns)), "NOUN"
        )
        for template in ("{}", "{} prices", "{} photos")
    }
    docs = read_docs(corpus / DOMAINS_DIRECTORY / "pmb.spacy", Vocab())
    lines = [doc.text.rstrip(".?!") for doc in docs if doc[0].text == "I"]
    report["'I' without a sense"] = measure_first_token(nlp, lines, "")
    print_and_save(report, output)


if __name__ == "__main__":
    typer.run(main)
