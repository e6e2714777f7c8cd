"""Score a pipeline, the baselines and key files on labelled Docs. Metrics are percentages."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..corpora.raganato import TEST_SETS
from ..lexicon.lexicon import Lexicon
from ..lexicon.sense import PARTS_OF_SPEECH
from ..lexicon.sense_keys import parse_sense_key
from ..loading import get_wsd_component
from ..scoring import score_examples, score_keys
from .baselines import predict_most_frequent
from .bootstrap import bootstrap_difference
from .calibration import compute_calibration_error, compute_threshold_curve, list_outcomes
from .instances import (
    GIVEN_TARGETS,
    RAW_TEXT,
    Answers,
    Instance,
    Predictions,
    get_gold_instances,
    get_negative_instances,
    predict_all_given_targets,
)

FREQUENCY_BANDS = {
    "seen 0": 0,
    "seen 1-2": 2,
    "seen 3-5": 5,
    "seen 6-10": 10,
    "seen over 10": np.inf,
}


def build_benchmark_report(
    docs: Sequence[Doc],
    predictions: Predictions,
    lexicon: Lexicon,
    counts: Mapping[str, int] | None,
) -> dict[str, Any]:
    """Return F1 by system and group, the instance counts, and a pipeline's calibration.

    Args:
        docs: A benchmark's documents.
        predictions: The answers to score, beside the baselines'.
        lexicon: Gives the baselines' candidates.
        counts: SemCor's tag count for each key, for the frequency bands and baseline.
    """
    instances = [instance for doc in docs for instance in get_gold_instances(doc, lexicon)]
    systems = {"first sense": predict_most_frequent(instances, lexicon, {})}
    if counts is not None:
        systems["most frequent"] = predict_most_frequent(instances, lexicon, counts)
    systems |= predictions.systems
    report: dict[str, Any] = {}
    if predictions.tagged_docs:
        outcomes = list_outcomes(docs, predictions.tagged_docs, lexicon)
        report["calibration_error"] = round(compute_calibration_error(outcomes), 3)
        report["thresholds"] = compute_threshold_curve(outcomes, len(instances))
    groups = group_gold_keys(instances, counts)
    report["instances"] = {name: len(gold) for name, gold in groups.items()}
    report["f1"] = {
        name: compute_group_f1(instances, answers, counts) for name, answers in systems.items()
    }
    return report


def build_given_target_report(
    nlp: Language, docs: Sequence[Doc], counts: Mapping[str, int] | None
) -> dict[str, float]:
    """Return `compute_group_f1` of `nlp` on the given targets of `docs`, with `counts`."""
    wsd = get_wsd_component(nlp)
    instances = (instance for doc in docs for instance in get_gold_instances(doc, wsd.lexicon))
    return compute_group_f1(instances, predict_all_given_targets(wsd, docs), counts)


def build_corpus_report(
    docs: Sequence[Doc], predictions: Predictions, lexicon: Lexicon
) -> dict[str, Any]:
    """Score a pipeline's `predictions` for `docs` that have only gold spans, with `lexicon`."""

    def compute_accuracy(instances: Iterable[Instance], system: str) -> float | None:
        answers = predictions.systems[system]
        is_correct = [answers.get(i.id, ["?"])[0] in i.keys for i in instances]
        return float(np.mean(is_correct)) if is_correct else None

    scores = score_examples(map(Example, predictions.tagged_docs, docs, strict=True))
    instances = (instance for doc in docs for instance in get_gold_instances(doc, lexicon))
    metrics = {
        GIVEN_TARGETS: compute_accuracy(instances, GIVEN_TARGETS),
        RAW_TEXT: scores["sense_acc"],
        "no sense": compute_accuracy(
            chain.from_iterable(map(get_negative_instances, docs)), RAW_TEXT
        ),
    }
    for name in ("target", "multiword"):
        metrics[f"{name} precision"] = scores[f"sense_{name}_p"]
        metrics[f"{name} recall"] = scores[f"sense_{name}_r"]
    return {name: round(100 * score, 1) for name, score in metrics.items() if score is not None}


def compute_differences(
    docs: Sequence[Doc],
    systems: Mapping[str, Answers],
    baseline: Mapping[str, Answers],
    lexicon: Lexicon,
) -> dict[str, dict[str, float]]:
    """Return `bootstrap_difference` on `docs` of each of `systems` over the first of `baseline`.

    Answers from raw text are compared only with the `RAW_TEXT` entry of `baseline`.
    """
    gold = {i.id: i.keys for doc in docs for i in get_gold_instances(doc, lexicon)}
    baseline_name, baseline_answers = next(iter(baseline.items()))
    return {
        f"{name} - {baseline_name}": bootstrap_difference(
            gold, baseline[RAW_TEXT] if name == RAW_TEXT else baseline_answers, answers
        )
        for name, answers in systems.items()
        if answers is not baseline_answers and (name != RAW_TEXT or RAW_TEXT in baseline)
    }


def compute_group_f1(
    instances: Iterable[Instance], answers: Answers, counts: Mapping[str, int] | None = None
) -> dict[str, float]:
    """Return the F1 of `answers` for `group_gold_keys(instances, counts)` and for supersenses."""
    groups = group_gold_keys(instances, counts)
    scores = {name: score_keys(gold, answers) for name, gold in groups.items()}
    scores["supersenses"] = score_keys(*map(_map_to_supersenses, (groups.get("ALL", {}), answers)))
    return {name: round(100 * score, 1) for name, score in scores.items()}


def group_gold_keys(
    instances: Iterable[Instance], counts: Mapping[str, int] | None
) -> dict[str, Answers]:
    """Return the gold keys of `instances` by test set, part of speech and band of `counts`."""
    groups: dict[str, Answers] = {
        name: {} for name in ("ALL", *TEST_SETS, *PARTS_OF_SPEECH, *FREQUENCY_BANDS)
    }
    for id_, query, keys in instances:
        names = ["ALL", str(query.pos)]
        names += [name for name, prefix in TEST_SETS.items() if id_.startswith(prefix)]
        if counts is not None:
            count = max(counts.get(key, 0) for key in keys)
            names.append(next(name for name, limit in FREQUENCY_BANDS.items() if count <= limit))
        for name in names:
            groups[name][id_] = keys
    return {name: gold for name, gold in groups.items() if gold}


def _map_to_supersenses(answers: Answers) -> Answers:
    return {
        id_: [parse_sense_key(key).lexicographer_file for key in keys]
        for id_, keys in answers.items()
    }
