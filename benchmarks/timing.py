"""What the speed benchmarks share: the baseline, the texts and the clock."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from time import perf_counter
from typing import Any
from zipfile import ZipFile

BASELINE = "en_core_web_sm"


def measure_seconds(action: Callable[[], Any]) -> float:
    start = perf_counter()
    action()
    return perf_counter() - start


def count_words(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)


def read_articles(corpora: Path) -> list[str]:
    with ZipFile(corpora / "reuters.zip") as archive:
        names = sorted(name for name in archive.namelist() if re.search(r"/test/\d+$", name))
        return [" ".join(archive.read(name).decode("latin-1").split()) for name in names]
