"""Measure `substitutes` on SemEval-2007's lexical substitution task.

    python benchmarks/lexsub.py DIRECTORY --output metrics/lexsub.json

DIRECTORY holds lst_all.preprocessed and lst_all.gold, from https://github.com/orenmel/lexsub.
The figure is the share of items whose first substitute is, as a lemma, one that an
annotator gave. No answer counts as wrong. Only the baseline is told the lemma and POS.
"""

from pathlib import Path

import typer

from spacy_wsd.cli.reports import print_and_save
from spacy_wsd.inference.substitutes import find_substitutes
from spacy_wsd.lexicon.sense import parse_pos
from spacy_wsd.loading import get_wsd_component, load_pipeline
from spacy_wsd.text.normalization import get_lookup_form


def read_gold(path: Path) -> dict[str, set[str]]:
    gold = {}
    for line in filter(str.strip, path.read_text("latin-1").splitlines()):
        item, annotations = line.split(" :: ")
        answers = (answer.rpartition(" ")[0] for answer in annotations.split(";"))
        gold[item.split()[1]] = set(map(get_lookup_form, answers)) - {""}
    return gold


def main(directory: Path, model: str = "small", output: Path | None = None) -> None:
    wsd = get_wsd_component(load_pipeline(model))
    lexicon, gold = wsd.lexicon, read_gold(directory / "lst_all.gold")
    rows = (directory / "lst_all.preprocessed").read_text("latin-1").strip().split("\n")
    outcomes: dict[str, list[bool]] = {"first sense's first synonym": [], "substitutes": []}
    for word, id_, position, text in (row.split("\t") for row in rows):
        if not gold.get(id_):
            continue
        lemma, *_, pos = word.split(".")
        senses = lexicon.get_lemma_sense_ids(lemma, parse_pos(pos))
        synonyms = lexicon.get_sense(senses[0]).synonyms if senses else ()
        substitutes = find_substitutes(text.split(" "), [int(position)], lexicon, wsd.sense_model)
        for results, answers in zip(
            outcomes.values(), (synonyms, (s.lemma for s in substitutes)), strict=True
        ):
            results.append(get_lookup_form(next(iter(answers), "")) in gold[id_])
    report = {
        name: round(100 * sum(results) / len(results), 1) for name, results in outcomes.items()
    }
    print_and_save({"items": len(outcomes["substitutes"]), **report}, output)


if __name__ == "__main__":
    typer.run(main)
