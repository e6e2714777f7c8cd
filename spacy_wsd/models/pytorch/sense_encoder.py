"""The sense side of the bi-encoder: a vector and a bias for each candidate."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...lexicon.inventory import Inventory
from ..sense_table import SenseTable
from .sense_statistics import SenseStatistics

# Added to each count after division by the sense's number in WordNet, so that
# WordNet's order breaks ties between senses that were never tagged.
_SMOOTHING = 0.5
_BUCKET_COUNT = 12
# Scalar parameters are multiplied by this, which raises their effective learning rate.
_SCALAR_LR_MULTIPLIER = 5.0
_TABLE_BATCH_SIZE = 8192


class SenseBatch(NamedTuple):
    """Candidates, with metadata of the passage that each is scored for. Shapes (pair_count,)."""

    sense_ids: Tensor
    source_ids: Tensor
    is_dictionary: Tensor
    is_definition: Tensor


class SenseTerms(NamedTuple):
    """Vectors of shape (pair_count, width), and biases of shape (pair_count,)."""

    gloss: Tensor
    examples: Tensor
    bias: Tensor


class SenseEncoder(nn.Module):
    """Computes sense vectors from glosses and examples, with no per-sense parameters."""

    def __init__(
        self,
        inventory: Inventory,
        glosses: np.ndarray,
        statistics: SenseStatistics,
        width: int,
        hidden_width: int,
        gloss_dropout: float,
    ) -> None:
        """`glosses` has a row per synset: its gloss embedding, then its neighbours' mean."""
        super().__init__()
        self.inventory = inventory
        self.statistics = statistics
        self.glosses = nn.Buffer(torch.from_numpy(glosses))
        self.sense_numbers = nn.Buffer(torch.from_numpy(inventory.sense_numbers).float())
        self.supersense_ids = nn.Buffer(torch.from_numpy(inventory.supersense_ids).long())
        input_width = glosses.shape[1]
        self.gloss_dropout = nn.Dropout(gloss_dropout)
        self.gloss_linear = nn.Linear(input_width, width)
        self.gloss_network = nn.Sequential(
            nn.Linear(input_width, hidden_width), nn.GELU(), nn.Linear(hidden_width, width)
        )
        self.supersenses = nn.Parameter(torch.zeros(int(self.supersense_ids.max()) + 1, width))
        # A dictionary's sentences are not a sample of usage, so they get separate
        # weights here, which tagging does not use.
        self.by_example_count = nn.Parameter(torch.zeros(2, _BUCKET_COUNT, 2))
        self.by_unseen_example_count = nn.Parameter(torch.zeros(_BUCKET_COUNT, 2))
        self.prior_weight = nn.Parameter(torch.tensor([0.5, 0.0]) / _SCALAR_LR_MULTIPLIER)

    def forward(self, batch: SenseBatch, example_map: nn.Linear) -> tuple[SenseTerms, SenseTerms]:
        """Return the terms of `batch`, and the terms as if no text had used those senses.

        `example_map` projects encoder states to example vectors.
        """
        sense_ids, source_ids, is_dictionary, is_definition = batch
        synset_ids = self.statistics.synset_ids[sense_ids]
        gloss = self._encode_glosses(synset_ids, is_definition)
        sums, example_counts = self.statistics.project_examples(synset_ids, source_ids, example_map)
        parameters = self.by_example_count[is_dictionary, _bucket_counts(example_counts.sum(0))]
        examples, offsets = _compute_example_term(sums.sum(0), example_counts.sum(0), parameters)
        counts = (
            self.statistics.get_counts(sense_ids, source_ids)
            + _SMOOTHING / self.sense_numbers[sense_ids]
        )
        biases = offsets + _SCALAR_LR_MULTIPLIER * self.prior_weight[is_dictionary] * counts.log()
        parameters = self.by_unseen_example_count[_bucket_counts(example_counts[1])]
        unseen = SenseTerms(gloss, *_compute_example_term(sums[1], example_counts[1], parameters))
        return SenseTerms(gloss, examples, biases), unseen

    @torch.no_grad()
    def build_tables(self, example_map: nn.Linear) -> tuple[SenseTable, np.ndarray]:
        """Return the table under `example_map`, and the example term of its vectors."""
        shape = (len(self.supersense_ids), example_map.out_features)
        vectors, example_vectors = (np.zeros(shape, np.float32), np.zeros(shape, np.float32))
        biases = np.zeros(len(self.inventory), np.float32)
        for sense_ids in torch.arange(len(biases), device=self.sense_numbers.device).split(
            _TABLE_BATCH_SIZE
        ):
            zeros = torch.zeros_like(sense_ids)
            batch = SenseBatch(sense_ids, zeros + self.statistics.get_source_id(None), zeros, zeros)
            gloss, example, bias = (t.cpu().numpy() for t in self(batch, example_map)[0])
            rows = sense_ids.cpu().numpy()
            vectors[self.inventory.synset_ids[rows]] = gloss + example
            example_vectors[self.inventory.synset_ids[rows]] = example
            biases[rows] = bias
        return SenseTable.from_arrays(self.inventory, vectors, biases), example_vectors

    def _encode_glosses(self, synset_ids: Tensor, is_definition: Tensor) -> Tensor:
        distinct, inverse_indices = (2 * synset_ids + is_definition).unique(return_inverse=True)
        features = 8 * self.glosses[distinct // 2].float()
        # A definition must not match itself: there, only the neighbours' glosses are used.
        features[distinct % 2 == 1, : features.shape[1] // 2] = 0
        features = self.gloss_dropout(features)
        vectors = 0.15 * (self.gloss_linear(features) + self.gloss_network(features))
        vectors = vectors + self.supersenses.index_select(0, self.supersense_ids[distinct // 2]) / 2
        return vectors.index_select(0, inverse_indices)


def _bucket_counts(example_counts: Tensor) -> Tensor:
    return (1.5 * torch.log2(1 + example_counts)).long().clamp(max=_BUCKET_COUNT - 1)


def _compute_example_term(
    sums: Tensor, example_counts: Tensor, parameters: Tensor
) -> tuple[Tensor, Tensor]:
    """Return example vectors and offsets, from a learned length and offset for each."""
    lengths, offsets = (_SCALAR_LR_MULTIPLIER * parameters).unbind(1)
    return functional.normalize(sums) * ((1 + lengths / 2) * (example_counts > 0))[:, None], offsets


class FrozenSenseEncoder(nn.Module):
    """A saved model's sense vectors. Only the biases are trainable."""

    def __init__(self, table: SenseTable) -> None:
        super().__init__()
        self.saved_table = table
        self.bias_offsets = nn.Parameter(torch.zeros(len(table.biases) - 1))

    def forward(self, sense_ids: Tensor) -> tuple[Tensor, Tensor]:
        """Return vectors of shape (len(sense_ids), width), and their biases."""
        vectors, biases = (
            torch.from_numpy(a).to(self.bias_offsets)
            for a in self.saved_table.look_up_senses(sense_ids.cpu().numpy())
        )
        return vectors, biases + _SCALAR_LR_MULTIPLIER**2 * self.bias_offsets[sense_ids]

    def build_table(self) -> SenseTable:
        """Return the saved table with the trained biases."""
        bias_offsets = np.append(
            _SCALAR_LR_MULTIPLIER**2 * self.bias_offsets.detach().cpu().numpy(), np.float32(0)
        )
        return replace(self.saved_table, biases=self.saved_table.biases + bias_offsets)
