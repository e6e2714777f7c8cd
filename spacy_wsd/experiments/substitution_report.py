"""Evaluate a substitution model's decision rules, from one pass over each document."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..evaluation.instances import Instance, get_gold_instances
from ..evaluation.reports import compute_group_f1
from ..lexicon.lexicon import Lexicon
from ..models.substitution.model import SubstitutionModel
from ..targets.types import Passage
from ..text.tokenization import get_token_texts

_ORDER_WEIGHTS = (0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 5.0)


class GivenTargets:
    """The instances of some Docs, as passages."""

    def __init__(self, docs: Sequence[Doc], lexicon: Lexicon) -> None:
        self._keys = lexicon.keys
        self._instances: list[Instance] = []
        self.passages = []
        for number, doc in enumerate(docs):
            text = lexicon.normalize_tokens(get_token_texts(doc))
            instances = sorted(get_gold_instances(doc, lexicon), key=lambda i: i.query.tokens[0])
            if not instances:
                continue
            self._instances += [i._replace(id=f"{i.id} {number}") for i in instances]
            self.passages.append(
                Passage(text.words, [i.query.build_target(text, lexicon) for i in instances])
            )

    def compute_f1(self, logits: Sequence[np.ndarray]) -> dict[str, float]:
        """Return F1 by group, from the `logits` of each of `passages`."""
        best = (
            target.candidates.sense_ids[part.argmax()]
            for passage, row in zip(self.passages, logits, strict=True)
            for target, part in zip(
                passage.targets, np.split(row, passage.pairs.starts[1:]), strict=True
            )
        )
        answers = {i.id: [self._keys[s]] for i, s in zip(self._instances, best, strict=True)}
        return compute_group_f1(self._instances, answers)


def tune_and_evaluate(
    name: str,
    model: SubstitutionModel,
    lexicon: Lexicon,
    dev: Sequence[Doc],
    test: Sequence[Doc],
) -> dict[str, Any]:
    """Tune the `order_weight` of `model` on `dev`, and return its F1 on `test` under `name`."""
    held_out = GivenTargets(dev, lexicon)
    features = list(map(model.compute_features, held_out.passages))
    scores = {
        w: held_out.compute_f1([t.compute_logits(w) for t in features])["ALL"]
        for w in _ORDER_WEIGHTS
    }
    model.order_weight = weight = max(scores, key=scores.__getitem__)
    development = {"order weight": weight, "F1": scores[weight]}
    given = GivenTargets(test, lexicon)
    features = list(map(model.compute_features, given.passages))
    report = {f"{name}_development": development}
    for use_svm in (False, True) if model.svms else (False,):
        for suffix, order_weight in (("", weight), ("_without_order", 0.0)):
            logits = [t.compute_logits(order_weight, use_svm) for t in features]
            report[f"{name}{'_svm' * use_svm}{suffix}"] = given.compute_f1(logits)
    return report
