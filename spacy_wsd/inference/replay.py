"""Limit forgetting in fine-tuning, by also training on the base model's answers."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from random import Random

import numpy as np

from ..lexicon.candidates import NO_SENSE
from ..lexicon.lexicon import Lexicon
from ..models.base import WindowModel
from ..models.losses import compute_softmax
from ..targets.detection import find_targets
from ..targets.types import LabelledPassage, Passage
from ..text.tokenization import tokenize_text
from .contrast_examples import generate_contrast_examples
from .glossary_encoder import list_competitors

_RANDOM_PASSAGE_COUNT = 12
_EXAMPLES_PER_PASSAGE = 4
_CONTRAST_PASSAGE_COUNT = 8
_EXAMPLES_PER_SENSE = 8


class ReplaySampler:
    """Samples WordNet's examples, and sentences for the other senses of a batch's words."""

    def __init__(self, base_model: WindowModel, lexicon: Lexicon) -> None:
        """`base_model` labels the passages, with the candidates of `lexicon`."""
        self._model = base_model
        self._lexicon = lexicon
        self._random = Random(0)
        self._labelled_ids: set[int] = set()
        self._get_contrast_words = cache(self._list_contrast_words)

    def sample_passages(self, batch: Sequence[LabelledPassage]) -> tuple[list[Passage], np.ndarray]:
        """Return passages to train on beside `batch`, and their pairs' expected probabilities."""
        gold_ids = {i for passage in batch for gold in passage.gold for i in gold if i != NO_SENSE}
        self._labelled_ids |= gold_ids
        competitor_ids = {
            i for gold_id in gold_ids for i in list_competitors(gold_id, self._lexicon)
        }
        pool = sorted(competitor_ids - self._labelled_ids)
        sampled_ids = self._random.choices(pool, k=_CONTRAST_PASSAGE_COUNT) if pool else []
        texts = [
            self._random.choice(words)
            for words in map(self._get_contrast_words, sampled_ids)
            if words
        ]
        texts += [self._sample_examples() for _ in range(_RANDOM_PASSAGE_COUNT)]
        passages = [Passage(words, find_targets(words, self._lexicon)) for words in texts]
        # Training sees uncalibrated logits.
        probabilities = [
            compute_softmax(logits * self._model.table.temperature, passage.pairs)
            for passage, logits in self._model.predict(p for p in passages if p.targets)
        ]
        return [passage for passage in passages if passage.targets], np.concatenate(probabilities)

    def _list_contrast_words(self, sense_id: int) -> list[list[str]]:
        examples = generate_contrast_examples(sense_id, self._lexicon)
        return list(islice(examples, _EXAMPLES_PER_SENSE))

    def _sample_examples(self) -> list[str]:
        inventory = self._lexicon.inventory
        sentences: list[str] = []
        while len(sentences) < _EXAMPLES_PER_PASSAGE:
            sentences += inventory.get_synset(
                self._random.randrange(inventory.synset_count)
            ).examples[:1]
        return tokenize_text(
            " ".join(f"{text[0].upper()}{text[1:]}{'.' * text[-1].isalnum()}" for text in sentences)
        )
