"""Score a word's senses by how well their substitutes fit the context."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ...lexicon.inventory import Inventory
from ...lexicon.relations import ANTONYM, HYPERNYM, HYPONYM, SIMILAR, get_bundled_relations
from ...storage.model_format import SUBSTITUTION_FILE, Files, ModelType
from ...targets.types import Passage
from ..base import SenseModel
from ..hub_encoder import HubEncoder
from ..lemma_model import LemmaModel
from .classifiers import Classifier, LemmaPos, deserialize_classifiers, serialize_classifiers
from .gru import GRU_FILE, GruSubstituteModel
from .mlm import MaskedLanguageModel
from .substitute_model import SubstituteModel

# These turn mean fits and margins into logits. They change no ranking within a word.
_SCORE_SCALE = 10.0
_MARGIN_SCALE = 2.0
_UNSEEN_MARGIN = -3.0
_CACHE_SIZE = 50_000


class SubstitutionFeatures(NamedTuple):
    """The inputs of the decision rules, each of shape (pair_count,)."""

    mean_scores: np.ndarray
    margins: np.ndarray
    """NaN where the word has no SVM."""
    sense_numbers: np.ndarray

    def compute_logits(self, order_weight: float, use_svm: bool = True) -> np.ndarray:
        """Return SVM margins if `use_svm`, else mean scores with a prior of `order_weight`."""
        label_free = _SCORE_SCALE * self.mean_scores - order_weight * np.log(self.sense_numbers)
        has_svm = use_svm & ~np.isnan(self.margins)
        return np.where(has_svm, _MARGIN_SCALE * self.margins, label_free)


class SubstitutionModel(LemmaModel):
    """Standley's method, with per-word SVMs and an unsupervised back-off."""

    model_type = ModelType.SUBSTITUTION

    def __init__(
        self,
        substitute_model: SubstituteModel,
        svms: Mapping[LemmaPos, Classifier],
        order_weight: float,
        inventory: Inventory,
        lemma_prior: SenseModel,
    ) -> None:
        super().__init__(inventory, lemma_prior)
        self.substitute_model = substitute_model
        self.svms = svms
        self.order_weight = order_weight
        self._has_lemma = lru_cache(_CACHE_SIZE)(substitute_model.has_lemma)

    @classmethod
    def from_files(
        cls, files: Files, inventory: Inventory, lemma_prior: SenseModel
    ) -> SubstitutionModel:
        """Load a saved model's `files`, for `inventory` and with `lemma_prior`."""
        substitute_model: SubstituteModel
        if GRU_FILE in files:
            substitute_model = GruSubstituteModel.from_bytes(files[GRU_FILE])
        else:
            substitute_model = MaskedLanguageModel(HubEncoder.from_files(files))
        order_weight = json.loads(files[SUBSTITUTION_FILE])["order_weight"]
        return cls(
            substitute_model, deserialize_classifiers(files), order_weight, inventory, lemma_prior
        )

    def to_files(self) -> Files:
        settings = json.dumps({"order_weight": self.order_weight}).encode()
        return (
            self.substitute_model.to_files()
            | serialize_classifiers(self.svms)
            | {SUBSTITUTION_FILE: settings}
        )

    def compute_lemma_logits(self, passage: Passage) -> np.ndarray:
        return self.compute_features(passage).compute_logits(self.order_weight)

    def score_substitutes(self, passage: Passage, lemmas: Sequence[str], pos: str) -> np.ndarray:
        scores = self._score_lemmas(self.substitute_model.encode_contexts([passage]), lemmas, pos)[
            0
        ]
        # A word that cannot be scored gets the least fit of those that can.
        return np.nan_to_num(scores, nan=np.nanmin(scores, initial=1))

    def compute_features(self, passage: Passage) -> SubstitutionFeatures:
        """Return the features of every pair of `passage`."""
        sense_ids = passage.pairs.sense_ids
        sense_numbers = self.lexicon.inventory.sense_numbers[sense_ids].astype(float)
        features = SubstitutionFeatures(
            np.zeros(len(sense_ids)), np.full(len(sense_ids), np.nan), sense_numbers
        )
        # A word's occurrences are scored together, so its substitutes are encoded once.
        occurrences = defaultdict(list)
        for rows in self.group_pairs(passage):
            if len(rows) > 1:
                occurrences[tuple(sense_ids[rows].tolist())].append(rows)
        if not occurrences:
            return features
        all_contexts = self.substitute_model.encode_contexts([passage])
        for candidate_ids, groups in occurrences.items():
            pair_indices = np.array(groups)
            contexts = all_contexts[passage.pairs.target_indices[pair_indices[:, 0]]]
            lemma, pos = self.lexicon.get_lemma_pos(candidate_ids[0])
            features.mean_scores[pair_indices] = self._compute_mean_scores(
                contexts, candidate_ids, pos
            )
            if svm := self.svms.get((lemma, pos)):
                margins = svm.compute_margins(self._score_lemmas(contexts, svm.features, pos))
                columns = dict(zip(svm.sense_ids.tolist(), margins.T, strict=True))
                for column, sense_id in zip(pair_indices.T, candidate_ids, strict=True):
                    features.margins[column] = columns.get(
                        sense_id, margins.min(1) + _UNSEEN_MARGIN
                    )
        return features

    def _compute_mean_scores(
        self, contexts: Tensor, sense_ids: Sequence[int], pos: str
    ) -> np.ndarray:
        """Return each sense's mean fit, or that of all senses if it has no substitutes."""
        related = [
            [
                lemma
                for lemma in list_related_lemmas(s, self.lexicon.inventory)
                if self._has_lemma(lemma, pos)
            ]
            for s in sense_ids
        ]
        lemmas = sorted({lemma for words in related for lemma in words})
        if not lemmas:
            return np.zeros((len(contexts), len(sense_ids)))
        scores = dict(zip(lemmas, self._score_lemmas(contexts, lemmas, pos).T, strict=True))
        return np.column_stack([np.mean([scores[w] for w in ws or lemmas], 0) for ws in related])

    def _score_lemmas(self, contexts: Tensor, lemmas: Sequence[str], pos: str) -> np.ndarray:
        """Return NaN for the words that the fit function lacks."""
        scores = np.full((len(contexts), len(lemmas)), np.nan)
        if known_indices := [i for i, lemma in enumerate(lemmas) if self._has_lemma(lemma, pos)]:
            words = self.substitute_model.encode_lemmas([lemmas[i] for i in known_indices], pos)
            scores[:, known_indices] = self.substitute_model.score_substitutes(
                contexts, words
            ).numpy()
        return scores


def list_related_lemmas(sense_id: int, inventory: Inventory) -> list[str]:
    """Return the synonyms, antonyms and sister terms of `sense_id` in `inventory`.

    Adjectives have no hypernyms, so their similar adjectives are used.
    """
    relations = get_bundled_relations()
    synset_id = int(inventory.synset_ids[sense_id])
    synset_ids = [synset_id, *relations.get_related_synsets(synset_id, (ANTONYM, SIMILAR))]
    for parent in relations.get_related_synsets(synset_id, (HYPERNYM,)):
        synset_ids += relations.get_related_synsets(parent, (HYPONYM,))
    lemmas = {
        inventory.get_lemma(other)
        for related_id in synset_ids
        for other in inventory.get_synset_members(related_id)
    }
    return sorted(lemmas - {inventory.get_lemma(sense_id)})
