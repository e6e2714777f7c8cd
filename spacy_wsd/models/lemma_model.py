"""Let a method that needs a word's lemma and part of speech tag raw text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from ..lexicon.candidates import NO_SENSE
from ..lexicon.inventory import Inventory
from ..lexicon.lexicon import Lexicon
from ..targets.types import Passage
from .base import SenseModel


class LemmaModel(SenseModel):
    """Chooses among the senses of one lemma and part of speech, as the research models do."""

    def __init__(self, inventory: Inventory, lemma_prior: SenseModel) -> None:
        """On raw text, `lemma_prior` gives the probability of each lemma and of `NO_SENSE`."""
        super().__init__()
        self.lexicon = Lexicon(inventory)
        self._lemma_prior = lemma_prior

    def compute_lemma_logits(self, passage: Passage) -> np.ndarray:
        """Return logits of shape (pair_count,), comparable only within `group_pairs(passage)`."""
        raise NotImplementedError

    def group_pairs(self, passage: Passage) -> list[list[int]]:
        """Return the pair indices of `passage`, grouped by target, lemma and part of speech."""
        groups = defaultdict(list)
        target_indices, sense_ids, *_ = (array.tolist() for array in passage.pairs)
        for index, (target, sense_id) in enumerate(zip(target_indices, sense_ids, strict=True)):
            lemma_pos = sense_id != NO_SENSE and self.lexicon.get_lemma_pos(sense_id)
            groups[target, lemma_pos].append(index)
        return list(groups.values())

    def predict[P: Passage](self, passages: Iterable[P]) -> Iterator[tuple[P, np.ndarray]]:
        log_sum_exp = np.logaddexp.reduce
        for passage in passages:
            logits, groups = self.compute_lemma_logits(passage), self.group_pairs(passage)
            if len(groups) > len(passage.targets):
                (prior_logits,) = self._lemma_prior.compute_logits([passage])
                for group in groups:
                    logits[group] += log_sum_exp(prior_logits[group]) - log_sum_exp(logits[group])
            yield passage, logits
