"""The data of Choubey and Huang's Table 6: transfer to rare verbs from their VerbNet classes."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..annotations.labels import SPANS_KEY
from ..evaluation.instances import Answers, Instance
from ..lexicon.lexicon import Lexicon
from ..text.tokenization import get_token_texts
from .choubey_huang_tables import count_tags, exclude_dev_instances, get_lemma_pos

_MAX_INSTANCE_COUNT = 5


class VerbSplit(NamedTuple):
    """The training and test data of the experiment."""

    gold: Answers
    """The test instances of the rare verbs."""
    verbs: dict[str, set[str]]
    """The rare verbs, and the others that are in and out of their classes."""
    instances: dict[str, int]
    """How many training instances each of those sets has."""


def select_verbs(
    train: Sequence[Doc], test: Sequence[Instance], classes: Sequence[set[str]], lexicon: Lexicon
) -> VerbSplit:
    """Split the verbs of `train` by whether `classes` joins them with a rare verb of `test`."""
    totals: Counter[str] = Counter()
    frequent = set()
    for key, count in count_tags(train).items():
        lemma, pos = get_lemma_pos(key)
        if pos == "VERB" and len(lexicon.get_lemma_sense_ids(lemma, "VERB")) > 1:
            totals[lemma] += count
            if count > _MAX_INSTANCE_COUNT:
                frequent.add(lemma)
    infrequent = {(lemma, "VERB") for lemma in totals if lemma not in frequent}
    gold = {
        i.id: i.keys for i in exclude_dev_instances(test) if get_lemma_pos(i.keys[0]) in infrequent
    }
    rare = {get_lemma_pos(keys[0])[0] for keys in gold.values()}
    class_members = {verb for members in classes if members & rare for verb in members}
    verb_sets = {
        "in": (totals.keys() & class_members) - rare,
        "out": totals.keys() - class_members - rare,
    }
    # Otherwise the larger set would gain from its size alone.
    size = min(sum(totals[verb] for verb in verb_set) for verb_set in verb_sets.values())
    verbs = {"rare": rare} | {
        name: _subsample_verbs(verb_set, totals, size) for name, verb_set in verb_sets.items()
    }
    sizes = {name: sum(totals[verb] for verb in verb_set) for name, verb_set in verbs.items()}
    return VerbSplit(gold, verbs, sizes)


def filter_verb_labels(docs: Sequence[Doc], verbs: Collection[str]) -> Iterator[Doc]:
    """Yield copies of the `docs` that label one of `verbs`, without their other labels."""
    expected = {(verb, "VERB") for verb in verbs}
    for doc in docs:
        if spans := [
            span for span in doc.spans[SPANS_KEY] if get_lemma_pos(span.label_) in expected
        ]:
            copy = Doc(doc.vocab, get_token_texts(doc), [bool(token.whitespace_) for token in doc])
            copy.spans[SPANS_KEY] = [
                Span(copy, s.start, s.end, s.label, span_id=s.id) for s in spans
            ]
            yield copy


def _subsample_verbs(verbs: set[str], totals: Mapping[str, int], size: int) -> set[str]:
    kept = set()
    for verb in Random(0).sample(sorted(verbs), len(verbs)):
        if totals[verb] <= size:
            kept.add(verb)
            size -= totals[verb]
    return kept
