"""Compare predicted senses with gold labels.

Pickled pipelines reference `score_examples` by name.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from .annotations.labels import get_complete_tokens, get_labels


class _CharacterLabel(NamedTuple):
    """A label whose tokens are (offset, length) pairs, because two Docs' tokens may differ."""

    tokens: tuple[tuple[int, int], ...]
    keys: list[str]


def score_keys(
    gold: Mapping[str, Collection[str]], answers: Mapping[str, Collection[str]]
) -> float:
    """Return F1 in [0, 1] as the Senseval scorer does, from `gold` and `answers` by instance id.

    Several answers for one instance share its point.
    """
    credits = [
        len(set(keys) & set(gold[instance])) / len(set(keys))
        for instance, keys in answers.items()
        if keys and instance in gold
    ]
    return 2 * sum(credits) / (len(credits) + len(gold)) if gold else 0.0


def score_examples(examples: Iterable[Example], **_: object) -> dict[str, float | None]:
    """Score the tagging of raw text in `examples`.

    Returns:
        `sense_acc`, the fraction of gold expressions whose first token has a gold key, and
        `sense_{target,multiword}_{p,r}`, the precision and recall of finding expressions where
        the reference's labels are complete. A metric without data is None.
    """
    correct_count = total_count = 0
    detection_scores = {"target": PRFScore(), "multiword": PRFScore()}
    for example in examples:
        gold, predicted = map(_get_character_labels, (example.reference, example.predicted))
        key_by_offset = {start: label.keys[0] for label in predicted for start, _ in label.tokens}
        correct_count += sum(key_by_offset.get(label.tokens[0][0]) in label.keys for label in gold)
        total_count += len(gold)
        complete = {example.reference[i].idx for i in get_complete_tokens(example.reference)}
        for min_length, score in enumerate(detection_scores.values(), 1):
            actual, expected = (
                {t for t, _ in labels if len(t) >= min_length and t[0][0] in complete}
                for labels in (predicted, gold)
            )
            score.score_set(actual, expected)
    scores = {"sense_acc": correct_count / total_count if total_count else None}
    for name, score in detection_scores.items():
        scores[f"sense_{name}_p"] = score.precision if len(score) else None
        scores[f"sense_{name}_r"] = score.recall if len(score) else None
    return scores


def _get_character_labels(doc: Doc) -> list[_CharacterLabel]:
    return [
        _CharacterLabel(tuple((doc[i].idx, len(doc[i])) for i in label.tokens), label.keys)
        for label in get_labels(doc)
    ]
