"""Each sense's tag counts and example states in the training data, with leave-one-out sums.

A training item is scored without its own document. Otherwise it would match itself, and the
model would never be trained on an unseen sense.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ...lexicon.candidates import NO_SENSE
from ...lexicon.inventory import Inventory
from ...targets.types import LabelledPassage


class LeaveOneOutTable(nn.Module):
    """A value for each (row, source) pair that occurs in training, and their sums."""

    def __init__(self, rows: Tensor, source_ids: Tensor, row_count: int, width: int) -> None:
        """Allocate `width` values per pair of `rows` and `source_ids`, and `row_count` sums."""
        super().__init__()
        self.row_count = row_count
        keys, occurrences = (source_ids * row_count + rows).unique(return_counts=True)
        self.keys = nn.Buffer(keys)
        self.occurrences = nn.Buffer(occurrences)
        # The last slot stays 0, and represents every pair that does not occur.
        self.values = nn.Buffer(torch.zeros(len(keys) + 1, width))
        self.sums = nn.Buffer(torch.zeros(row_count, width))

    def find_slots(self, rows: Tensor, source_ids: Tensor) -> Tensor:
        """Return the index in `values` of each pair of `rows` and `source_ids`."""
        keys = source_ids * self.row_count + rows
        slots = torch.searchsorted(self.keys, keys).clamp(max=len(self.keys) - 1)
        return torch.where(self.keys[slots] == keys, slots, len(self.keys))

    def add_values(self, slots: Tensor, deltas: Tensor) -> None:
        """Add `deltas`, of shape (len(slots), width), to `slots` and to their rows' sums."""
        self.values.index_add_(0, slots, deltas)
        self.sums.index_add_(0, self.keys[slots] % self.row_count, deltas)


class SenseStatistics(nn.Module):
    """Tag counts by sense, and moving averages of the encoder's states by synset.

    States are stored during training steps, so they need no extra forward pass. Each source
    counts as one example of a synset.
    """

    def __init__(
        self, passages: Sequence[LabelledPassage], inventory: Inventory, width: int
    ) -> None:
        super().__init__()
        self._source_ids = {
            name: i for i, name in enumerate(dict.fromkeys(p.source for p in passages))
        }
        tags = [
            (sense_id, self._source_ids[passage.source], len(gold), passage.is_dictionary)
            for passage in passages
            for gold in passage.gold
            for sense_id in gold
            if sense_id != NO_SENSE
        ]
        sense_ids, source_ids, gold_counts, is_dictionary = torch.tensor(tags).T
        self.synset_ids = nn.Buffer(torch.from_numpy(inventory.synset_ids).long())
        # A dictionary lists senses however rare they are, so it adds no counts.
        self.tags = LeaveOneOutTable(sense_ids, source_ids, len(inventory), 1)
        self.tags.add_values(
            self.tags.find_slots(sense_ids, source_ids),
            ((1 - is_dictionary) / gold_counts)[:, None],
        )
        self.is_dictionary = nn.Buffer(torch.zeros(len(self._source_ids) + 1, dtype=torch.long))
        self.is_dictionary[source_ids] = is_dictionary
        # A synset has a row for texts and one for the dictionary. The last column is 1
        # once a slot is filled, so its sum counts the examples.
        self.examples = LeaveOneOutTable(
            self._get_example_rows(sense_ids, source_ids),
            source_ids,
            2 * inventory.synset_count,
            width + 1,
        )

    def get_source_id(self, name: str | None) -> int:
        """Return the id of the source `name`, or an id with no statistics if it is unknown."""
        return self._source_ids.get(name, len(self._source_ids))

    def get_counts(self, sense_ids: Tensor, source_ids: Tensor) -> Tensor:
        """Return the tag count of each of `sense_ids`, without the matching one of `source_ids`."""
        held_out = self.tags.values[self.tags.find_slots(sense_ids, source_ids)]
        return (self.tags.sums[sense_ids] - held_out)[:, 0].clamp(min=0)

    def project_examples(
        self, synset_ids: Tensor, source_ids: Tensor, linear: nn.Linear
    ) -> tuple[Tensor, Tensor]:
        """Sum the examples of `synset_ids` under `linear`, without those of `source_ids`.

        Returns:
            Sums of shape (2, count, width), and example counts of shape (2, count). The first
            axis separates texts from the dictionary.
        """
        weight = torch.cat([linear.weight, linear.bias[:, None]], 1).T
        rows = torch.cat([2 * synset_ids, 2 * synset_ids + 1])
        slots = self.examples.find_slots(rows, source_ids.repeat(2))
        # The map is linear, so each distinct row is projected once, before subtracting.
        totals, held_out = (
            (table[distinct] @ weight).index_select(0, inverse_indices)
            for table, (distinct, inverse_indices) in [
                (self.examples.sums, rows.unique(return_inverse=True)),
                (self.examples.values, slots.unique(return_inverse=True)),
            ]
        )
        sizes = self.examples.sums[rows, -1] - self.examples.values[slots, -1]
        return (totals - held_out).unflatten(0, (2, -1)), sizes.round().view(2, -1)

    @torch.no_grad()
    def update_moving_averages(self, sense_ids: Tensor, source_ids: Tensor, states: Tensor) -> None:
        """Update the slots of `sense_ids` and `source_ids` with `states`: (count, width)."""
        table = self.examples
        slots = table.find_slots(self._get_example_rows(sense_ids, source_ids), source_ids)
        is_known = slots < len(table.keys)
        slots, inverse_indices, repeat_counts = slots[is_known].unique(
            return_inverse=True, return_counts=True
        )
        states = nn.functional.pad(states[is_known], (0, 1), value=1.0)
        means = (
            torch.zeros_like(table.values[slots]).index_add_(0, inverse_indices, states)
            / repeat_counts[:, None]
        )
        # The rate averages over about one epoch's occurrences.
        rates = (2 * repeat_counts / (table.occurrences[slots] + 1)).clamp(max=1)
        rates = torch.where(table.values[slots, -1] > 0, rates, 1.0)
        table.add_values(slots, rates[:, None] * (means - table.values[slots]))

    def _get_example_rows(self, sense_ids: Tensor, source_ids: Tensor) -> Tensor:
        return 2 * self.synset_ids[sense_ids] + self.is_dictionary[source_ids]
