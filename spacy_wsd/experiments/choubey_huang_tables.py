"""Tables 3, 5 and 6 of Choubey and Huang, from the variants' answers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

from spacy.tokens import Doc

from ..annotations.labels import get_labels
from ..corpora.raganato import TEST_SETS
from ..evaluation.bootstrap import bootstrap_difference
from ..evaluation.instances import Answers, Instance
from ..evaluation.reports import FREQUENCY_BANDS, group_gold_keys
from ..lexicon.sense import PARTS_OF_SPEECH
from ..lexicon.sense_keys import parse_sense_key
from ..scoring import score_keys


def count_tags(docs: Iterable[Doc]) -> Counter[str]:
    """Return how often each key is a label in `docs`."""
    return Counter(key for doc in docs for label in get_labels(doc) for key in label.keys)


def get_lemma_pos(key: str) -> tuple[str, str]:
    """Return the lemma and part of speech of the sense key `key`."""
    return parse_sense_key(key)[:2]


def exclude_dev_instances(instances: Iterable[Instance]) -> list[Instance]:
    """Return `instances` without SemEval-2007's, which the authors call "All"."""
    return [i for i in instances if not i.id.startswith(TEST_SETS["SE07"])]


def group_table_columns(
    instances: Sequence[Instance], counts: Mapping[str, int]
) -> dict[str, Answers]:
    """Return the gold keys of `instances` by column of Tables 3 and 5, given training `counts`."""
    tested = exclude_dev_instances(instances)
    seen = set(map(get_lemma_pos, counts))
    all_groups = group_gold_keys(instances, None)
    combined = group_gold_keys(tested, None)
    by_count = group_gold_keys((i for i in tested if get_lemma_pos(i.keys[0]) in seen), counts)
    groups = {name: all_groups.get(name) for name in ("ALL", *TEST_SETS)}
    groups["ALL-SE07"] = combined.get("ALL")
    groups |= {name: combined.get(name) for name in PARTS_OF_SPEECH}
    groups |= {name: by_count.get(name) for name in FREQUENCY_BANDS}
    return {name: gold for name, gold in groups.items() if gold}


def compare_systems(
    systems: Mapping[str, Answers], groups: Mapping[str, Answers]
) -> dict[str, Any]:
    """Return the F1 of `systems` in `groups`, and their differences with 95% intervals."""
    report: dict[str, Any] = {
        system: {name: round(100 * score_keys(gold, answers), 1) for name, gold in groups.items()}
        for system, answers in systems.items()
    }
    report["instances"] = {name: len(gold) for name, gold in groups.items()}
    report["differences"] = {
        f"{second} - {first}": {
            name: bootstrap_difference(gold, systems[first], systems[second])
            for name, gold in groups.items()
        }
        for first, second in combinations(systems, 2)
    }
    return report
