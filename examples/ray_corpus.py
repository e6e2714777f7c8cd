"""Tag a corpus with Ray Data, with one pipeline for each worker.

    python examples/ray_corpus.py texts.jsonl tagged/ --workers 2

Each input record needs a "text". Each output record gains a list of "senses".
"""

import os
from pathlib import Path
from typing import Any

import ray
import spacy
import typer

import spacy_wsd


class Tagger:
    def __init__(self) -> None:
        self.nlp = spacy.blank("en")
        # Ray gives each worker one core.
        model = {"@architectures": "spacy_wsd.Pretrained.v1", "threads": 1}
        self.nlp.add_pipe("wsd", config={"model": model})

    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        senses = [
            [
                {name: record[name] for name in ("start", "end", "key")}
                for record in spacy_wsd.to_records(doc)
            ]
            for doc in self.nlp.pipe(map(str, batch["text"]))
        ]
        return {**batch, "senses": senses}


def main(source: Path, output: Path, workers: int = 2) -> None:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    corpus = ray.data.read_json(str(source.resolve()))
    pool = ray.data.ActorPoolStrategy(size=workers)
    tagged = corpus.map_batches(Tagger, compute=pool, num_cpus=1, batch_size=256)
    tagged.write_json(str(output.resolve()))


if __name__ == "__main__":
    typer.run(main)
