"""Equations 1 to 7 of Choubey and Huang."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..pytorch.ops import compute_log_softmax
from .bilstm import BiLstm, Sequences


class PairIndices(NamedTuple):
    """Each pair's sentence, word, synset and sense index in a batch. Shapes (pair_count,)."""

    sentences: Tensor
    words: Tensor
    synsets: Tensor
    sense_ids: Tensor


class GlossAttention(nn.Module):
    """Equations 4 and 5."""

    def __init__(self, width: int, inner_width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 * width, inner_width)
        self.output = nn.Linear(inner_width, 1)

    def forward(self, texts: Sequences, text_indices: Tensor, glosses: Tensor) -> Tensor:
        """Attend over `texts` at `text_indices` with `glosses`. Both results are (count, width)."""
        sizes = texts.sizes[text_indices]
        segment_ids = torch.repeat_interleave(sizes)
        offsets = texts.starts[text_indices] - (sizes.cumsum(0) - sizes)
        states = texts.rows.index_select(
            0, offsets[segment_ids] + torch.arange(len(segment_ids)).to(segment_ids)
        )
        scores = self.output(
            self.hidden(
                _compute_match_features(states, glosses.index_select(0, segment_ids))
            ).tanh()
        )
        weights = compute_log_softmax(scores[:, 0], segment_ids, len(text_indices)).exp()
        return torch.zeros_like(glosses).index_add(0, segment_ids, weights[:, None] * states)


class BiLstmNetwork(nn.Module):
    """With a `sense_count` above 1, each sense has its own output layer, as in word experts."""

    def __init__(
        self, input_width: int, width: int, attention_width: int, sense_count: int = 1
    ) -> None:
        """An `attention_width` of 0 leaves out the examples."""
        super().__init__()
        self.gloss_lstm = BiLstm(input_width, width)
        self.context_lstm = BiLstm(input_width, width)
        self.attention = GlossAttention(2 * width, attention_width) if attention_width else None
        self.no_example = nn.Parameter(torch.zeros(2 * width))
        self.hidden = nn.Linear((8 if attention_width else 4) * width, 2 * width)
        self.output = nn.Linear(2 * width, sense_count)
        # The log odds of a gold candidate. Otherwise the hidden layer saturates to learn them.
        nn.init.constant_(self.output.bias, -2.0)
        self.dropout = nn.Dropout(0.0)

    def encode_senses(
        self, glosses: Sequences, examples: Sequences | None, gloss_indices: Tensor
    ) -> Tensor:
        """Return g and E_P, concatenated, of shape (gloss_count, 4 * width).

        `gloss_indices` lists the `glosses` that `examples` belong to.
        """
        states = self.gloss_lstm(glosses)
        forward, backward = states.rows.chunk(2, 1)
        # Each direction's last state, which has read the whole gloss.
        vectors = torch.cat([forward[states.starts + states.sizes - 1], backward[states.starts]], 1)
        prototypes = self.no_example.expand_as(vectors)
        if self.attention and examples:
            text_indices = torch.arange(len(gloss_indices)).to(gloss_indices)
            attended = self.attention(
                self.context_lstm(examples), text_indices, vectors[gloss_indices]
            )
            prototypes = prototypes.index_copy(0, gloss_indices, attended)
        return torch.cat([vectors, prototypes], 1)

    def forward(self, sentences: Sequences, senses: Tensor, candidates: PairIndices) -> Tensor:
        """Return logits of shape (pair_count,) for `candidates`, into `sentences` and `senses`."""
        context = self.context_lstm(sentences)
        glosses, prototypes = senses.index_select(0, candidates.synsets).chunk(2, 1)
        features = _compute_match_features(context.rows.index_select(0, candidates.words), glosses)
        if self.attention:
            attended = self.attention(context, candidates.sentences, glosses)
            features = torch.cat([features, _compute_match_features(prototypes, attended)], 1)
        hidden = self.dropout(self.hidden(features).tanh())
        rows = candidates.sense_ids * (self.output.out_features > 1)
        return (hidden * self.output.weight.index_select(0, rows)).sum(1) + self.output.bias[rows]


def _compute_match_features(first: Tensor, second: Tensor) -> Tensor:
    return torch.cat([first * second, (first - second).abs()], 1)
