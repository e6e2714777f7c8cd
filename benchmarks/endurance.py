"""Check that memory stays flat over a long stream of text. It needs Linux.

    python benchmarks/endurance.py TEXTS... --output metrics/endurance.json

TEXTS are text files, or directories or zip archives of them.
"""

import re
from collections import deque
from pathlib import Path

import typer
from spacy.util import minibatch
from timing import count_words

from spacy_wsd.cli.reports import print_and_save
from spacy_wsd.corpora.raw_text import sample_paragraphs
from spacy_wsd.loading import load_pipeline

PARAGRAPHS_PER_ZONE = 500
WORDS_PER_MEASUREMENT = 500_000


def get_resident_megabytes() -> int:
    (kilobytes,) = re.findall(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())
    return round(int(kilobytes) / 1024)


def main(
    texts: list[Path], words: int = 5_000_000, model: str = "small", output: Path | None = None
) -> None:
    paragraphs = sample_paragraphs(texts, words)
    nlp = load_pipeline(model)
    nlp("Load the weights.")
    megabytes, word_count = {0: get_resident_megabytes()}, 0
    for batch in minibatch(paragraphs, PARAGRAPHS_PER_ZONE):
        with nlp.memory_zone():
            deque(nlp.pipe(batch), 0)
        word_count += count_words(batch)
        if word_count >= len(megabytes) * WORDS_PER_MEASUREMENT:
            megabytes[word_count] = get_resident_megabytes()
            print(f"{word_count:,} words: {megabytes[word_count]} MB", flush=True)
    print_and_save({"resident MB, by words tagged": megabytes}, output)


if __name__ == "__main__":
    typer.run(main)
