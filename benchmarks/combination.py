"""Test whether substitution adds to a conventional model, on the development data.

    python benchmarks/combination.py output/substitution/mlm output/corpus/dev

Each term of the substitution model is added to the other model's logits. WordNet's order
is the control: it was counted on SemCor, held-out documents included, and so gains there
without knowing anything of the context.
"""

from pathlib import Path
from typing import cast

import numpy as np
import typer
from spacy.vocab import Vocab

from spacy_wsd.cli.reports import print_and_save
from spacy_wsd.corpora.docbins import read_docs
from spacy_wsd.experiments.substitution_report import GivenTargets
from spacy_wsd.loading import get_wsd_component, load_pipeline
from spacy_wsd.models.substitution.model import SubstitutionModel

WEIGHTS = (0.0, 0.25, 0.5, 1.0)


def main(pipeline: Path, dev: Path, model: str = "large", output: Path | None = None) -> None:
    wsd = get_wsd_component(load_pipeline(model))
    substitution_model = cast(
        SubstitutionModel, get_wsd_component(load_pipeline(pipeline)).sense_model
    )
    report = {}
    for path in sorted(dev.glob("*.spacy")):
        given = GivenTargets(list(read_docs(path, Vocab())), wsd.lexicon)
        logits = wsd.sense_model.compute_logits(given.passages)
        features = list(map(substitution_model.compute_features, given.passages))
        additions = {
            "whole model": [t.compute_logits(substitution_model.order_weight) for t in features],
            "without order": [t.compute_logits(0.0) for t in features],
            "order alone": [
                -substitution_model.order_weight * np.log(t.sense_numbers) for t in features
            ],
        }
        report[path.stem] = {
            name: {
                weight: given.compute_f1(
                    [a + weight * b for a, b in zip(logits, added, strict=True)]
                )["ALL"]
                for weight in WEIGHTS
            }
            for name, added in additions.items()
        }
    print_and_save(report, output)


if __name__ == "__main__":
    typer.run(main)
