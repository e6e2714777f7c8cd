"""The first-sense and most-frequent-sense baselines."""

from collections.abc import Iterable, Mapping

from ..lexicon.lexicon import Lexicon
from .instances import Answers, Instance


def predict_most_frequent(
    instances: Iterable[Instance], lexicon: Lexicon, counts: Mapping[str, int]
) -> Answers:
    """Return the sense in `lexicon` with the highest of `counts` for each of `instances`.

    Ties go to WordNet's first sense, so empty `counts` give the first-sense baseline.
    """
    answers = {}
    for id_, (_, lemma, pos), _ in instances:
        keys = [lexicon.keys[sense_id] for sense_id in lexicon.get_lemma_sense_ids(lemma, pos)]
        answers[id_] = sorted(keys, key=lambda key: -counts.get(key, 0))[:1]
    return answers
