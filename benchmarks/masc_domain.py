"""Write one genre of MASC as JSON Lines annotations, to try fine-tuning on.

    python benchmarks/masc_domain.py ARCHIVE GENRE DIRECTORY

ARCHIVE is a zip of Google's MASC with dictionary senses (CC BY 4.0), from
https://github.com/google-research-datasets/word_sense_disambigation_corpora. Every
fourth document goes to DIRECTORY/test.jsonl, and the rest to DIRECTORY/train.jsonl.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import srsly
import typer

from spacy_wsd.corpora.masc import parse_paragraphs, read_sense_mapping


def generate_records(document: bytes, mapping: dict[str, list[str]]) -> Iterator[dict[str, Any]]:
    for text, senses in parse_paragraphs(document, mapping):
        yield {"text": text, "senses": [{"start": a, "end": b, "key": key} for a, b, key in senses]}


def main(archive: Path, genre: str, directory: Path) -> None:
    with ZipFile(archive) as files:
        names = sorted(files.namelist())
        documents = [files.read(n) for n in names if Path(n).match(f"masc/*/{genre}/*.xml")]
    mapping = read_sense_mapping(archive)
    directory.mkdir(parents=True, exist_ok=True)
    for name, is_test in (("train", False), ("test", True)):
        selected = [document for i, document in enumerate(documents) if (i % 4 == 3) == is_test]
        srsly.write_jsonl(
            directory / f"{name}.jsonl", (p for d in selected for p in generate_records(d, mapping))
        )


if __name__ == "__main__":
    typer.run(main)
