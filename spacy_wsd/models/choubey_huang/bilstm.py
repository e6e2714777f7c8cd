"""A bidirectional LSTM over concatenated texts, without padding."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_sequence


class Sequences(NamedTuple):
    """Concatenated texts: `rows` of shape (word_count, width), `sizes` of shape (text_count,)."""

    rows: Tensor
    sizes: Tensor
    row_indices: Tensor | None = None
    """Each word's row, if `rows` has one per distinct spelling."""

    @classmethod
    def from_list(cls, sequences: Sequence[Tensor]) -> Sequences:
        """Concatenate `sequences`, each of shape (length, width)."""
        rows = torch.cat(list(sequences))
        return cls(rows, torch.tensor(list(map(len, sequences)), device=rows.device))

    @property
    def starts(self) -> Tensor:
        """The index of each text's first word."""
        return self.sizes.cumsum(0) - self.sizes


class BiLstm(nn.Module):
    """On a CPU, training `nn.LSTM` on packed texts takes twice as long as this loop."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.inputs = nn.ModuleList(nn.Linear(input_width, 4 * width) for _ in range(2))
        self.recurrent = nn.Parameter(torch.empty(2, width, 4 * width))
        self.dropout = nn.Dropout(0.0)
        for matrix in (*self.recurrent.data, *(p for p in self.inputs.parameters() if p.ndim > 1)):
            nn.init.orthogonal_(matrix)

    def forward(self, texts: Sequences) -> Sequences:
        """Return the hidden states of `texts`, of shape (word_count, 2 * width)."""
        word_indices = torch.arange(int(texts.sizes.sum()), device=texts.rows.device)
        # The first word of every text, then the second, with the longest texts first.
        order = pack_sequence(list(word_indices.split(texts.sizes.tolist())), enforce_sorted=False)
        sizes = order.batch_sizes.tolist()
        forward_gates, backward_gates = (
            gates.split(sizes) for gates in self._project_inputs(texts, order.data)
        )
        forward = torch.cat(_run_recurrence(forward_gates, self.recurrent[0]))
        backward = torch.cat(_run_recurrence(backward_gates[::-1], self.recurrent[1])[::-1])
        states = torch.cat([forward, backward], 1).index_select(0, order.data.argsort())
        return Sequences(self.dropout(states), texts.sizes)

    def _project_inputs(self, texts: Sequences, words: Tensor) -> list[Tensor]:
        if texts.row_indices is None:
            rows = texts.rows[words]
            return [layer(rows) for layer in self.inputs]
        return [
            layer(texts.rows).index_select(0, texts.row_indices[words]) for layer in self.inputs
        ]


def _run_recurrence(steps: Sequence[Tensor], weights: Tensor) -> list[Tensor]:
    state = cell = weights.new_zeros(0, len(weights))
    states = []
    for inputs in steps:
        # Drops the texts that have ended, or adds those that begin.
        state, cell = (functional.pad(t, (0, 0, 0, len(inputs) - len(t))) for t in (state, cell))
        input_gate, forget_gate, cell_gate, output_gate = torch.addmm(inputs, state, weights).chunk(
            4, 1
        )
        cell = forget_gate.sigmoid() * cell + input_gate.sigmoid() * cell_gate.tanh()
        state = output_gate.sigmoid() * cell.tanh()
        states.append(state)
    return states
