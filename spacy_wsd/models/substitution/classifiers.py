"""A linear SVM for each frequent word, over the substitution scores of common words."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import load, save
from spacy.util import minibatch
from tqdm import tqdm

from ...errors import require_extra
from ...lexicon.candidates import NO_SENSE
from ...lexicon.lexicon import Lexicon
from ...lexicon.relations import get_bundled_relations
from ...storage.model_format import Files
from ...targets.types import LabelledPassage, Passage
from .substitute_model import SubstituteModel

_FEATURES_FILE = "svm_features.json"
_WEIGHTS_FILE = "svm.safetensors"
_MIN_EXAMPLE_COUNT = 10
_COMMON_WORD_COUNT = 5000
_FEATURE_COUNT = 300
_REGULARIZATION_VALUES = (0.0003, 0.001, 0.003, 0.01, 0.03)
_DEV_FRACTION = 0.2
_BATCH_SIZE = 64

type LemmaPos = tuple[str, str]
"""A lemma and its part of speech."""


class Classifier(NamedTuple):
    """A one-versus-rest linear classifier of one word's senses."""

    features: list[str]
    """The lemmas whose substitution scores are its features."""
    sense_ids: np.ndarray
    weights: np.ndarray
    """A row for each sense, with the intercept last."""

    def compute_margins(self, scores: np.ndarray) -> np.ndarray:
        """Map `scores` from (count, feature_count) to (count, sense_count)."""
        return scores @ self.weights[:, :-1].T + self.weights[:, -1]


def serialize_classifiers(classifiers: Mapping[LemmaPos, Classifier]) -> Files:
    """Return the files that store `classifiers`."""
    features = [[*word, classifier.features] for word, classifier in classifiers.items()]
    arrays: dict[str, np.ndarray] = {}
    for i, classifier in enumerate(classifiers.values()):
        arrays |= {f"{i}.senses": classifier.sense_ids, f"{i}.weights": classifier.weights}
    return {_FEATURES_FILE: json.dumps(features).encode(), _WEIGHTS_FILE: save(arrays)}


def deserialize_classifiers(files: Files) -> dict[LemmaPos, Classifier]:
    """Return the classifiers in a saved model's `files`."""
    arrays = load(files[_WEIGHTS_FILE])
    return {
        (lemma, pos): Classifier(features, arrays[f"{i}.senses"], arrays[f"{i}.weights"])
        for i, (lemma, pos, features) in enumerate(json.loads(files[_FEATURES_FILE]))
    }


def train_classifiers(
    passages: Sequence[LabelledPassage],
    lexicon: Lexicon,
    substitute_model: SubstituteModel,
    examples_per_word: int,
) -> dict[LemmaPos, Classifier]:
    """Return a classifier for each word with ten examples of two senses in `passages`.

    Each is trained on at most `examples_per_word` examples, with the scores that
    `substitute_model` gives to the common words of `lexicon`.
    """
    require_extra("substitution", "sklearn")
    examples_by_word = _sample_examples(passages, lexicon, examples_per_word)
    if not examples_by_word:
        return {}
    locations = sorted(location for examples in examples_by_word.values() for location in examples)
    targets = defaultdict(list)
    for passage_index, target_index in locations:
        targets[passage_index].append(passages[passage_index].targets[target_index])
    example_passages = [
        Passage(passages[passage_index].words, kept) for passage_index, kept in targets.items()
    ]
    batches = minibatch(tqdm(example_passages, "Reading examples", delay=5), _BATCH_SIZE)
    contexts = torch.cat(list(map(substitute_model.encode_contexts, batches)))
    rows = {location: row for row, location in enumerate(locations)}
    common = {
        pos: _list_common_lemmas(pos, lexicon, substitute_model)
        for pos in {pos for _, pos in examples_by_word}
    }
    encoded = {pos: substitute_model.encode_lemmas(lemmas, pos) for pos, lemmas in common.items()}
    classifiers = {}
    for (lemma, pos), examples in tqdm(examples_by_word.items(), "Training SVMs", delay=5):
        scores = substitute_model.score_substitutes(
            contexts[[rows[location] for location in examples]], encoded[pos]
        ).numpy()
        sense_ids = np.array(
            [
                passages[passage_index].gold[target_index][0]
                for passage_index, target_index in examples
            ]
        )
        classifiers[lemma, pos] = train_classifier(scores, sense_ids, common[pos])
    return classifiers


def train_classifier(
    scores: np.ndarray, sense_ids: np.ndarray, lemmas: Sequence[str]
) -> Classifier:
    """Fit an SVM from `scores`, of shape (count, len(lemmas)), to `sense_ids`.

    Features are selected by chi-squared, and the regularization on a held-out fifth.
    """
    from sklearn.feature_selection import SelectKBest, chi2
    from sklearn.model_selection import GridSearchCV, ShuffleSplit
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    steps = make_pipeline(
        SelectKBest(chi2, k=min(_FEATURE_COUNT, len(lemmas))),
        StandardScaler(),
        LinearSVC(dual=False, tol=0.001),
    )
    split = ShuffleSplit(1, test_size=_DEV_FRACTION, random_state=0)
    search = GridSearchCV(steps, {"linearsvc__C": _REGULARIZATION_VALUES}, cv=split).fit(
        scores, sense_ids
    )
    selector, scaler, svm = search.best_estimator_.named_steps.values()
    slopes = svm.coef_ / scaler.scale_
    weights = np.column_stack([slopes, svm.intercept_ - slopes @ scaler.mean_])
    if len(svm.classes_) == 2:
        weights = np.concatenate([-weights, weights])
    features = [lemmas[i] for i in selector.get_support(indices=True)]
    return Classifier(features, svm.classes_, np.ascontiguousarray(weights, np.float32))


def _sample_examples(
    passages: Sequence[LabelledPassage], lexicon: Lexicon, limit: int
) -> dict[LemmaPos, list[tuple[int, int]]]:
    """Return each word's examples, as (passage index, target index)."""
    locations_by_word = defaultdict(list)
    for passage_index, passage in enumerate(passages):
        for target_index, (sense_id, *_) in enumerate(passage.gold):
            if sense_id != NO_SENSE and not passage.is_dictionary:
                locations_by_word[lexicon.get_lemma_pos(sense_id)].append(
                    (passage_index, target_index)
                )
    examples_by_word = {}
    for word, examples in locations_by_word.items():
        counts = Counter(
            passages[passage_index].gold[target_index][0]
            for passage_index, target_index in examples
        )
        if sum(count >= _MIN_EXAMPLE_COUNT for count in counts.values()) >= 2:
            sample = Random(0).sample(examples, min(limit, len(examples)))
            if (
                len(
                    {
                        passages[passage_index].gold[target_index][0]
                        for passage_index, target_index in sample
                    }
                )
                > 1
            ):
                examples_by_word[word] = sample
    return examples_by_word


def _list_common_lemmas(pos: str, lexicon: Lexicon, substitute_model: SubstituteModel) -> list[str]:
    counts: Counter[str] = Counter()
    tag_counts = get_bundled_relations().counts
    for sense_id in np.flatnonzero(tag_counts).tolist():
        lemma, sense_pos = lexicon.get_lemma_pos(sense_id)
        if sense_pos == pos:
            counts[lemma] += int(tag_counts[sense_id])
    return [lemma for lemma, _ in counts.most_common() if substitute_model.has_lemma(lemma, pos)][
        :_COMMON_WORD_COUNT
    ]
