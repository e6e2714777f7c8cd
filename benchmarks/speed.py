"""Time each interface beside en_core_web_sm and other WSD methods.

    python benchmarks/speed.py DIRECTORY --python PLAIN --output metrics/speed.json

DIRECTORY holds NLTK's gutenberg.zip and reuters.zip. PLAIN, which times new processes, is a
Python without the extras, as spaCy imports torch wherever it finds it. Run it on a quiet
machine. Words are counted between spaces.
"""

import subprocess
import sys
import tempfile
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, cast
from zipfile import ZipFile

import spacy
import typer
from peers import time_peers
from spacy.language import Language
from timing import BASELINE, count_words, measure_seconds, read_articles

from spacy_wsd.annotations.token_data import write_senses
from spacy_wsd.cli.reports import print_and_save, save_report
from spacy_wsd.inference.alignment import align_expressions
from spacy_wsd.inference.decoding import decode_passage
from spacy_wsd.loading import get_wsd_component, load_pipeline
from spacy_wsd.models.base import WindowModel
from spacy_wsd.targets.detection import build_passage

ROUNDS = 5
WORDS_PER_ROUND = 10_000


def split_into_rounds(texts: list[str]) -> list[list[str]]:
    """Give each round new text, so that no cache has seen it."""
    rounds: list[list[str]] = [[]]
    for text in texts:
        if count_words(rounds[-1]) >= WORDS_PER_ROUND:
            if len(rounds) == ROUNDS:
                break
            rounds.append([])
        rounds[-1].append(text)
    return rounds


def compare_speeds(
    pipelines: dict[str, Language], run: Callable[..., Iterable[Any]], rounds: list[list[str]]
) -> dict[str, float]:
    """Return each pipeline's median words a second, taking turns within each round."""
    speeds: dict[str, list[float]] = {name: [] for name in pipelines}
    for texts in rounds:
        for name, nlp in pipelines.items():
            speeds[name].append(
                count_words(texts) / measure_seconds(partial(deque, run(nlp, texts), 0))
            )
    result: dict[str, float] = {name: round(median(values)) for name, values in speeds.items()}
    return result | {"ratio": round(result["wsd"] / result[BASELINE], 2)}


def time_stages(pretrained: str, texts: list[str]) -> dict[str, float]:
    """Return the microseconds a word that each stage takes, on one thread."""
    nlp = load_pipeline(
        pretrained, model={"@architectures": "spacy_wsd.Pretrained.v1", "threads": 1}
    )
    wsd = get_wsd_component(nlp)
    lexicon, model = wsd.lexicon, cast(WindowModel, wsd.sense_model)
    totals: dict[str, float] = defaultdict(float)

    def time_call(stage: str, function: Callable, *arguments: Any) -> Any:
        start = perf_counter()
        result = function(*arguments)
        totals[stage] += perf_counter() - start
        return result

    encode_window = model.encode_window
    model.encode_window = partial(time_call, "encoder", encode_window)  # type: ignore[method-assign]
    for text in texts:
        doc = time_call("tokenising", nlp.make_doc, text)
        passage = time_call("candidates", build_passage, doc, lexicon)
        (logits,) = time_call("windows and scoring", model.compute_logits, [passage])
        expressions = time_call("decoding", decode_passage, passage, logits, lexicon, 5, 0.0)
        expressions = time_call("decoding", align_expressions, expressions, passage.text, lexicon)
        time_call("writing annotations", write_senses, doc, expressions)
    totals["windows and scoring"] -= totals["encoder"]
    return {stage: round(1e6 * total / count_words(texts), 1) for stage, total in totals.items()}


def run_program(*arguments: str | Path) -> str:
    command = list(map(str, arguments))
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def time_new_processes(python: str, model: str, book: str) -> dict[str, Any]:
    """Measure what needs a process of its own: start-up, memory and the command line."""
    run_python = partial(run_program, python)
    loaders = {
        "wsd": f"nlp = spacy.blank('en'); nlp.add_pipe('wsd', config={{'pretrained': {model!r}}})",
        BASELINE: f"nlp = spacy.load({BASELINE!r})",
    }
    first_answer = {
        name: round(
            median(
                measure_seconds(
                    partial(run_python, "-c", f"import spacy; {code}; nlp('A river bank.')")
                )
                for _ in range(ROUNDS)
            ),
            2,
        )
        for name, code in loaders.items()
    }
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "book.txt")
        path.write_text(book, "utf-8")
        # Linux's count of this process alone: getrusage would include its parent's peak.
        program = (
            f"import spacy, time; {loaders['wsd']}; nlp('warm')\n"
            f"text = open({str(path)!r}, encoding='utf-8').read()\n"
            "for part in text[:100_000], text:\n"
            "    start = time.perf_counter(); nlp(part); print(time.perf_counter() - start)\n"
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        tenth, whole, peak = map(float, run_python("-c", program).split())
        command = measure_seconds(
            partial(run_python, "-m", "spacy_wsd", "tag", path, "--model", model)
        )
    return {
        "seconds to first answer": first_answer,
        "1,000,000 characters": {
            "words/s": round(count_words([book]) / whole),
            "times the time of a tenth": round(whole / tenth, 1),
            "peak MB": round(peak / 1024),
            "words/s, command line": round(count_words([book]) / command),
        },
    }


def main(
    corpora: Path,
    model: str = "small",
    python: str = sys.executable,
    peers: bool = True,
    output: Path | None = None,
) -> None:
    with ZipFile(corpora / "gutenberg.zip") as archive:
        name = next(name for name in archive.namelist() if "moby_dick" in name)
        book = archive.read(name).decode("latin-1").replace("\r\n", "\n")[-1_000_000:]
    articles = read_articles(corpora)
    sentences = [
        s for text in articles[1200:] for s in text.split(". ") if 15 <= len(s.split()) <= 25
    ]
    chapters = [book[i : i + 60_000] for i in range(0, ROUNDS * 60_000, 60_000)]

    pipelines = {"wsd": load_pipeline(model), BASELINE: spacy.load(BASELINE)}
    for nlp in pipelines.values():
        nlp("Load the weights.")
    in_batches, one_at_a_time = Language.pipe, map
    in_processes = partial(Language.pipe, n_process=2, batch_size=8)
    report: dict[str, Any] = {
        "words/s": {
            "articles, nlp.pipe": compare_speeds(
                pipelines, in_batches, split_into_rounds(articles)
            ),
            "articles, n_process=2": compare_speeds(
                pipelines, in_processes, split_into_rounds(articles[600:])
            ),
            "sentences, nlp.pipe": compare_speeds(
                pipelines, in_batches, split_into_rounds(sentences)
            ),
            "sentences, nlp(text)": compare_speeds(
                pipelines, one_at_a_time, [sentences[-150 * (i + 1) :][:150] for i in range(ROUNDS)]
            ),
            "book chapters, nlp(text)": compare_speeds(
                pipelines, one_at_a_time, [[text] for text in chapters]
            ),
        },
        "microseconds a word": time_stages(model, articles[-150:]),
    }
    wsd = get_wsd_component(pipelines["wsd"])
    docs = list(pipelines["wsd"].pipe(sentences[:200]))
    spans = [span for doc in docs for span in list(doc.spans["senses"])[:1]]
    report["milliseconds for rank"] = round(
        1000 * median(measure_seconds(partial(wsd.rank, s)) for s in spans), 1
    )
    report["milliseconds for substitutes"] = round(
        1000 * median(measure_seconds(partial(wsd.substitutes, s)) for s in spans), 1
    )
    entries = [
        {
            "key": f"own{i}",
            "lemma": f"term{i}",
            "pos": "NOUN",
            "gloss": " ".join(text.split()[:12]),
            "examples": [f"They discussed the term{i} at length."],
        }
        for i, text in enumerate(islice(cycle(sentences), 10_000))
    ]
    report["seconds to add 10,000 senses"] = round(
        measure_seconds(partial(wsd.add_senses, entries)), 1
    )
    report |= time_new_processes(python, model, book)
    if peers:
        # Another method may fail for want of its data.
        save_report(report, output)
        report["peers"] = time_peers(articles[-300:])
    print_and_save(report, output)


if __name__ == "__main__":
    typer.run(main)
