"""Move a sense table towards the examples of a labelled corpus, without gradient descent."""

from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from ...lexicon.inventory import Inventory
from ...models.base import WindowModel
from ...models.linear_algebra import normalize_rows
from ...models.sense_table import SenseTable, TargetEmbedding
from ...targets.types import LabelledPassage

_BATCH_SIZE = 512


class ExampleStatistics(NamedTuple):
    """A corpus's labels, summarized."""

    vector_sums: np.ndarray
    """The sum of unit example vectors, of shape (synset_count, width)."""
    synset_counts: np.ndarray
    sense_counts: np.ndarray


class MixingWeights(NamedTuple):
    """The settings of `mix_examples`, chosen on the development sets."""

    examples: float = 0.25
    """The weight of the mean example of a synset with many examples."""
    prior: float = 0.5
    """The factor of the table's biases."""
    counts: float = 0.1
    """The weight of the logarithm of a sense's count in the corpus."""


def collect_examples(
    model: WindowModel, passages: Sequence[LabelledPassage], inventory: Inventory
) -> ExampleStatistics:
    """Encode the labelled targets of `passages` with `model`, by synset of `inventory`."""
    width = model.table.vectors.shape[1]
    sums = np.zeros((inventory.synset_count, width), np.float32)
    sense_counts = np.zeros(len(inventory))
    for batch in batched(tqdm(passages, "Encoding examples", delay=5), _BATCH_SIZE, strict=False):
        embeddings = np.concatenate(model.encode_passages(batch))
        vectors = normalize_rows(TargetEmbedding.from_rows(embeddings, width).example)
        gold = [sense_ids for passage in batch for sense_ids in passage.gold]
        rows, sense_ids = np.array([(i, s) for i, ids in enumerate(gold) for s in ids]).T
        np.add.at(sums, inventory.synset_ids[sense_ids], vectors[rows])
        np.add.at(sense_counts, sense_ids, 1)
    return ExampleStatistics(sums, np.bincount(inventory.synset_ids, sense_counts), sense_counts)


def mix_examples(
    table: SenseTable, statistics: ExampleStatistics, inventory: Inventory, weights: MixingWeights
) -> SenseTable:
    """Return `table` with the `statistics` of `inventory`'s senses mixed in by `weights`.

    A synset with n examples moves towards their mean, at its own vector's norm, by the fraction
    `weights.examples * n / (n + 2)`.
    """
    vectors, counts = table.vectors * table.scales[:, None], statistics.synset_counts
    rows = np.flatnonzero(counts)
    norms = np.linalg.norm(vectors[rows], axis=1, keepdims=True)
    fractions = weights.examples * counts[rows, None] / (counts[rows, None] + 2)
    vectors[rows] += fractions * (
        norms * normalize_rows(statistics.vector_sums[rows]) - vectors[rows]
    )
    biases = weights.prior * table.biases[:-1] + weights.counts * np.log1p(statistics.sense_counts)
    return SenseTable.from_arrays(inventory, vectors, biases)
