"""The network of Choubey and Huang as a sense model of the `wsd` component."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load, save
from spacy.training import minibatch_by_words
from thinc.api import Optimizer, get_torch_default_device
from torch import Tensor

from ...errors import DataError
from ...lexicon.inventory import Inventory
from ...storage.model_format import CHOUBEY_HUANG_FILE, Files, ModelType
from ...targets.training_targets import convert_to_given_targets
from ...targets.types import LabelledPassage, Passage
from ..base import SenseModel
from ..lemma_model import LemmaModel
from ..losses import compute_binary_cross_entropy
from ..pytorch.optimization import GroupedAdamW, attach_backprop, set_dropout
from .bilstm import Sequences
from .embedder import Embedder, Text
from .network import BiLstmNetwork, PairIndices
from .texts import Sentence, split_sentences, tokenize_gloss_and_example

_WEIGHTS_FILE = "paper.safetensors"
_BATCH_WORD_COUNT = 1000
_CACHE_SIZE = 100_000
Embed = Callable[[Sequence[Text]], Sequences]


class BiLstmSettings(NamedTuple):
    """The settings of `spacy_wsd.Paper.v1`."""

    variant: str
    width: int
    attention_width: int


class BiLstmModel(LemmaModel):
    """A word that is not in the training data backs off to WordNet's first sense."""

    model_type = ModelType.CHOUBEY_HUANG
    is_trainable = True
    compute_loss = staticmethod(compute_binary_cross_entropy)

    def __init__(
        self,
        settings: BiLstmSettings,
        embedder: Embedder,
        known_sense_ids: np.ndarray,
        inventory: Inventory,
        lemma_prior: SenseModel,
    ) -> None:
        """`known_sense_ids` lists the senses of the training data's ambiguous words, sorted."""
        super().__init__(inventory, lemma_prior)
        self.settings = settings
        self.embedder = embedder
        self.known_sense_ids = known_sense_ids
        self._device = get_torch_default_device()
        self.network = BiLstmNetwork(
            embedder.width,
            settings.width,
            settings.attention_width if settings.variant == "gloss_example" else 0,
            len(known_sense_ids) if settings.variant == "word_specific" else 1,
        )
        self.network.to(self._device).eval()
        self._get_sense_texts = lru_cache(_CACHE_SIZE)(self._tokenize_sense)
        self._sense_cache: dict[int, Tensor] = {}

    @classmethod
    def from_files(cls, files: Files, inventory: Inventory, lemma_prior: SenseModel) -> BiLstmModel:
        """Load a saved model's `files`, for `inventory` and with `lemma_prior`."""
        tensors = load(files[_WEIGHTS_FILE])
        settings, known_sense_ids = (
            BiLstmSettings(**json.loads(files[CHOUBEY_HUANG_FILE])),
            tensors.pop("known").numpy(),
        )
        model = cls(settings, Embedder.from_files(files), known_sense_ids, inventory, lemma_prior)
        model.network.load_state_dict(tensors)
        return model

    def to_files(self) -> Files:
        tensors = self.network.state_dict() | {"known": torch.from_numpy(self.known_sense_ids)}
        settings = json.dumps(self.settings._asdict()).encode()
        return self.embedder.to_files() | {
            CHOUBEY_HUANG_FILE: settings,
            _WEIGHTS_FILE: save(tensors),
        }

    def cache_embeddings(self, directory: Path, passages: Iterable[Passage]) -> None:
        """Cache the embeddings of `passages`, glosses and examples in `directory`."""
        sentences = (sentence.words for p in passages for sentence in self._get_known_sentences(p))
        sense_ids = filter(
            None, chain.from_iterable(map(self._get_sense_texts, self.known_sense_ids.tolist()))
        )
        self.embedder.enable_cache(directory, chain(sentences, sense_ids))

    def select_training_passages(
        self, passages: Sequence[LabelledPassage]
    ) -> list[LabelledPassage]:
        items = convert_to_given_targets(passages, self.lexicon)
        if missing_ids := [
            s for item in items for s in item.pairs.sense_ids if not self._is_known[s]
        ]:
            raise DataError(
                f"{self.lexicon.get_sense(missing_ids[0]).lemma!r} was not in the data that "
                "initialized this model. Call `nlp.initialize` with all of the training data."
            )
        return items

    @torch.no_grad()
    def compute_lemma_logits(self, passage: Passage) -> np.ndarray:
        logits = -self.lexicon.inventory.sense_numbers[passage.pairs.sense_ids].astype(np.float32)
        sentences = self._get_known_sentences(passage)
        for batch in minibatch_by_words(
            sentences, _BATCH_WORD_COUNT, get_length=lambda s: len(s.words)
        ):
            scores = self._score_sentences(batch, self.embedder, self._get_cached_senses)
            logits[np.concatenate([sentence.pair_indices for sentence in batch])] = (
                scores.cpu().numpy()
            )
        return logits

    def begin_update(self, passages: Sequence[Passage]) -> tuple[np.ndarray, Callable]:
        """Return the logits of all `passages`, of shape (pair_count,), and their backprop."""
        set_dropout(self.network.train(), self.dropout)
        embed = self.embedder.begin_update
        sentences = [
            s for p in passages for s in split_sentences(p, np.arange(len(p.pairs.sense_ids)))
        ]
        logits = self._score_sentences(
            sentences, embed, lambda sense_ids: self._encode_senses(sense_ids, embed)
        )
        self.network.eval()
        return attach_backprop(logits)

    def finish_update(self, optimizer: Optimizer) -> None:
        self._adam.step(optimizer)
        self.embedder.finish_update(optimizer)
        self._sense_cache.clear()

    @cached_property
    def _adam(self) -> GroupedAdamW:
        return GroupedAdamW({1: self.network.parameters()})

    def _get_known_sentences(self, passage: Passage) -> Iterable[Sentence]:
        return split_sentences(passage, np.flatnonzero(self._is_known[passage.pairs.sense_ids]))

    @cached_property
    def _is_known(self) -> np.ndarray:
        # The last entry is for "no sense".
        return np.isin(np.arange(len(self.lexicon.inventory) + 1), self.known_sense_ids)

    def _score_sentences(
        self, sentences: Sequence[Sentence], embed: Embed, encode: Callable[[list[int]], Tensor]
    ) -> Tensor:
        context = embed([sentence.words for sentence in sentences])
        sense_ids = np.concatenate([sentence.sense_ids for sentence in sentences])
        indices = np.repeat(np.arange(len(sentences)), [len(s.sense_ids) for s in sentences])
        word_indices = np.concatenate([sentence.word_indices for sentence in sentences])
        # The senses of a synset share its gloss and example, which are encoded once.
        _, first_indices, synsets = np.unique(
            self.lexicon.inventory.synset_ids[sense_ids], True, True
        )
        output_indices = np.searchsorted(self.known_sense_ids, sense_ids).clip(
            max=len(self.known_sense_ids) - 1
        )
        columns = (
            indices,
            context.starts.cpu().numpy()[indices] + word_indices,
            synsets,
            output_indices,
        )
        candidates = PairIndices(*(torch.from_numpy(c).to(self._device) for c in columns))
        return self.network(context, encode(sense_ids[first_indices].tolist()), candidates)

    def _encode_senses(self, sense_ids: list[int], embed: Embed) -> Tensor:
        glosses, examples = zip(*map(self._get_sense_texts, sense_ids), strict=True)
        indices = [i for i, example in enumerate(examples) if example]
        return self.network.encode_senses(
            embed(glosses),
            embed([examples[i] for i in indices]) if indices else None,
            torch.tensor(indices, device=self._device),
        )

    def _get_cached_senses(self, sense_ids: list[int]) -> Tensor:
        if missing_ids := [sense_id for sense_id in sense_ids if sense_id not in self._sense_cache]:
            self._sense_cache.update(
                zip(missing_ids, self._encode_senses(missing_ids, self.embedder), strict=True)
            )
        return torch.stack([self._sense_cache[sense_id] for sense_id in sense_ids])

    def _tokenize_sense(self, sense_id: int) -> tuple[Text, Text]:
        gloss, example = tokenize_gloss_and_example(self.lexicon.get_sense(sense_id))
        return gloss, example if self.network.attention else ()
