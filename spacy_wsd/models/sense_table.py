"""Precomputed sense vectors, and the logits of targets against them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from safetensors.numpy import load, save

from ..lexicon.candidates import CANDIDATE_TYPE_COUNT
from ..lexicon.inventory import Inventory
from ..targets.types import CandidatePairs
from .exemplars import NO_EXEMPLARS, Exemplars
from .quantization import quantize_rows
from .topics import Topic, pack_topics, unpack_topics


class TargetEmbedding(NamedTuple):
    """The column ranges of a context encoder's output, as numpy arrays or torch tensors."""

    vector: Any
    """Compared with sense vectors. Shape (target_count, width)."""
    type_logits: Any
    """Shape (target_count, CANDIDATE_TYPE_COUNT)."""
    example: Any
    """The target's vector as an example of its sense. Shape (target_count, width)."""
    state: Any
    """The encoder's hidden state at unit norm. Shape (target_count, encoder_width)."""

    @classmethod
    def from_rows(cls, rows: Any, width: int) -> Self:
        """Return views of `rows`, for sense vectors of `width` dimensions."""
        types_end = width + CANDIDATE_TYPE_COUNT
        bounds = 0, width, types_end, types_end + width, None
        return cls(*(rows[:, start:end] for start, end in pairwise(bounds)))


def compute_pair_logits(embeddings: Any, vectors: Any, biases: Any, pairs: CandidatePairs) -> Any:
    """Return logits of shape (pair_count,). Takes numpy arrays, or torch tensors in training.

    Args:
        embeddings: The context encoder's output, of shape (target_count, embedding_width).
        vectors: Each pair's sense vector, of shape (pair_count, width).
        biases: Each pair's prior, of shape (pair_count,).
        pairs: Each pair's target index and candidate type.
    """
    parts = TargetEmbedding.from_rows(embeddings, vectors.shape[1])
    similarities = (parts.vector[pairs.target_indices] * vectors).sum(1)
    return similarities + parts.type_logits[pairs.target_indices, pairs.candidate_types] + biases


@dataclass(frozen=True)
class SenseTable:
    """A vector for each synset and glossary sense, and a bias for each sense.

    `NO_SENSE` is -1, so `vector_indices` and `biases` end with an entry for it, which scores 0.
    """

    vectors: np.ndarray
    """Shape (vector_count, width), in float32 or int8."""
    scales: np.ndarray
    """The dequantization scale of each vector."""
    vector_indices: np.ndarray
    """Each sense's row of `vectors`."""
    biases: np.ndarray
    temperature: float
    """The divisor of the logits, for calibration by temperature scaling."""
    prototypes: np.ndarray
    """The mean encoder state of each glossary sense's examples, or 0 if it has none."""
    topics: Mapping[int, Topic] = field(default_factory=dict)
    """The topic term of each glossary sense."""
    exemplars: Exemplars = NO_EXEMPLARS

    @classmethod
    def from_arrays(
        cls,
        inventory: Inventory,
        vectors: np.ndarray,
        biases: np.ndarray,
        scales: np.ndarray | None = None,
        temperature: float | np.ndarray = 1.0,
        prototypes: np.ndarray | None = None,
    ) -> Self:
        """Return a table of these fields. `vectors` past `inventory`'s synsets are a glossary's."""
        glossary_indices = np.arange(inventory.synset_count, len(vectors))
        return cls(
            vectors,
            np.ones(len(vectors), np.float32) if scales is None else scales,
            np.concatenate([inventory.synset_ids, glossary_indices, [0]]),
            np.concatenate([biases, [0]], dtype=np.float32),
            float(temperature),
            np.zeros((0, 0), np.float16) if prototypes is None else prototypes,
        )

    @classmethod
    def from_bytes(cls, data: bytes, inventory: Inventory) -> Self:
        """Return the table for `inventory` that `to_bytes` serialized as `data`."""
        arrays = load(data)
        topics = unpack_topics(arrays)
        exemplars = Exemplars(
            *(arrays.pop(f"exemplar_{name}", a) for name, a in NO_EXEMPLARS._asdict().items())
        )
        return replace(cls.from_arrays(inventory, **arrays), topics=topics, exemplars=exemplars)

    def to_bytes(self) -> bytes:
        """Return the table in safetensors format."""
        return save(
            {
                "vectors": self.vectors,
                "scales": self.scales,
                "biases": self.biases[:-1].astype(np.float16),
                "temperature": np.array(self.temperature),
                "prototypes": self.prototypes,
                **pack_topics(self.topics),
                **{f"exemplar_{n}": a for n, a in self.exemplars._asdict().items() if a.size},
            }
        )

    def look_up_senses(self, sense_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return float32 vectors of shape (len(sense_ids), width), and their biases."""
        indices = self.vector_indices[sense_ids]
        scales = self.scales[indices] * (sense_ids >= 0)
        return self.vectors[indices] * scales[:, None], self.biases[sense_ids]

    def compute_logits(self, embeddings: np.ndarray, pairs: CandidatePairs) -> np.ndarray:
        """Return the calibrated logits of `pairs`, whose targets have `embeddings`."""
        logits = compute_pair_logits(embeddings, *self.look_up_senses(pairs.sense_ids), pairs)
        if len(self.prototypes):
            self._add_prototype_term(logits, embeddings, pairs)
        logits = logits / self.temperature
        if len(self.exemplars.sense_ids):
            states = TargetEmbedding.from_rows(embeddings, self.vectors.shape[1]).state
            self.exemplars.add_gains(logits, states, pairs)
        return logits

    def quantize_vectors(self) -> Self:
        """Return a copy with int8 vectors."""
        vectors, scales = quantize_rows(self.vectors * self.scales[:, None])
        return replace(self, vectors=vectors, scales=scales)

    def append_senses(
        self, vectors: np.ndarray, biases: np.ndarray, prototypes: np.ndarray
    ) -> SenseTable:
        """Return a copy with a glossary sense for each row of `vectors`, `biases`, `prototypes`."""
        quantized, scales = quantize_rows(vectors)
        indices = np.arange(len(vectors)) + len(self.vectors)
        return SenseTable(
            np.concatenate([self.vectors, quantized]),
            np.concatenate([self.scales, scales]),
            np.insert(self.vector_indices, -1, indices),
            # Rounded as in the file, so that saving changes no score.
            np.insert(self.biases, -1, biases.astype(np.float16)),
            self.temperature,
            np.concatenate(
                [self.prototypes.reshape(-1, prototypes.shape[1]), prototypes], dtype=np.float16
            ),
            self.topics,
            self.exemplars,
        )

    def select_glossary_senses(self, is_kept: np.ndarray) -> SenseTable:
        """Return a copy with the glossary senses that the mask `is_kept` selects, renumbered."""
        first_id, first_row = len(self.biases) - 1 - len(is_kept), len(self.vectors) - len(is_kept)
        kept = np.flatnonzero(is_kept)
        new_ids = np.r_[:first_id, np.where(is_kept, first_id + is_kept.cumsum() - 1, -1)]
        exemplars = self.exemplars._replace(sense_ids=new_ids[self.exemplars.sense_ids])
        rows = np.r_[:first_row, first_row + kept]
        return SenseTable(
            self.vectors[rows],
            self.scales[rows],
            np.r_[self.vector_indices[: first_id + len(kept)], 0],
            self.biases[np.r_[:first_id, first_id + kept, -1]],
            self.temperature,
            self.prototypes[kept],
            {int(new_ids[i]): topic for i, topic in self.topics.items() if new_ids[i] >= 0},
            exemplars.select_rows(exemplars.sense_ids >= 0),
        )

    def _add_prototype_term(
        self, logits: np.ndarray, embeddings: np.ndarray, pairs: CandidatePairs
    ) -> None:
        """Compare a word's glossary senses in the encoder's full width.

        Sense vectors keep only the dimensions that separate WordNet's senses. The term sums to
        0 for each target, so it favours neither the glossary nor WordNet.
        """
        first_glossary_id = len(self.biases) - 1 - len(self.prototypes)
        rows = np.flatnonzero(pairs.sense_ids >= first_glossary_id)
        rows = rows[self.prototypes[pairs.sense_ids[rows] - first_glossary_id].any(1)]
        prototypes = self.prototypes[pairs.sense_ids[rows] - first_glossary_id]
        targets = pairs.target_indices[rows]
        states = TargetEmbedding.from_rows(embeddings, self.vectors.shape[1]).state
        similarities = (states[targets] * prototypes).sum(1)
        means = np.bincount(targets, similarities)[targets] / np.bincount(targets)[targets]
        logits[rows] += similarities - means
