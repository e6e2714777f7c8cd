"""Standley's fit function: two stacks of GRUs and a highway layer, over static vectors."""

from collections.abc import Sequence

import numpy as np
import torch
from safetensors.torch import load, save
from spacy.strings import get_string_id
from spacy.vocab import Vocab
from torch import Tensor, nn

from ...errors import DataError
from ...storage.model_format import Files
from ...targets.types import Passage
from ...text.normalization import normalize_unicode

GRU_FILE = "gru.safetensors"
_GRU_WORD_COUNT = 4
# The paper averages over the sentence. A passage has none, so this many words on each
# side replace it.
_MEAN_WORD_COUNT = 20
_DEPTH = 2
_WORDS_PER_BLOCK = 128


class GruSubstituteModel(nn.Module):
    """The highway layer reads a context beside a word, and is linear in each.

    So each has a row of three parts, which `compute_logits` adds: its terms of the gate, its
    terms of the transform, and its part of the layer's input, with 0 for the other's.
    """

    def __init__(self, vectors: Tensor, keys: Tensor, rows: Tensor, width: int) -> None:
        """`keys` are sorted hashes of words, and `rows` their vectors. Row 0 is for no word."""
        super().__init__()
        self.vectors = nn.Buffer(vectors)
        self.keys = nn.Buffer(keys)
        self.rows = nn.Buffer(rows)
        size = vectors.shape[1]
        self.left = nn.GRU(size, width, _DEPTH, batch_first=True)
        self.right = nn.GRU(size, width, _DEPTH, batch_first=True)
        highway_width = 2 * width + 2 * size
        self.context_terms = nn.Linear(highway_width - size, 2 * highway_width)
        self.word_terms = nn.Linear(size, 2 * highway_width, bias=False)
        self.output = nn.Linear(highway_width, 1)

    @classmethod
    def from_vocab(cls, vocab: Vocab, width: int) -> GruSubstituteModel:
        """Return an untrained network of GRU size `width` over the vectors of `vocab`.

        Raises:
            DataError: If `vocab` has no vectors.
        """
        if not vocab.vectors.n_keys:
            raise DataError("The pipeline has no word vectors. Name one such as en_core_web_md.")
        table = torch.tensor(vocab.vectors.data)
        vectors = nn.functional.pad(table / table.std(), (0, 0, 1, 0))
        key_to_row = vocab.vectors.key2row
        keys, order = torch.from_numpy(np.array(list(key_to_row), np.uint64).view(np.int64)).sort()
        return cls(vectors, keys, torch.tensor(list(key_to_row.values()))[order].int() + 1, width)

    @classmethod
    def from_bytes(cls, data: bytes) -> GruSubstituteModel:
        """Return the frozen network in `data`, the content of `GRU_FILE`."""
        tensors = load(data)
        width = tensors["left.weight_hh_l0"].shape[1]
        substitute_model = cls(tensors["vectors"], tensors["keys"], tensors["rows"], width)
        substitute_model.load_state_dict(tensors)
        return substitute_model.requires_grad_(False)

    def to_files(self) -> Files:
        return {GRU_FILE: save(self.state_dict())}

    def look_up_words(self, words: Sequence[str]) -> Tensor:
        """Return the vector row of each of `words`, or 0 for an unknown one."""
        hashes = np.array(
            [get_string_id(normalize_unicode(word).lower()) for word in words], np.uint64
        )
        keys = torch.from_numpy(hashes.view(np.int64))
        indices = torch.searchsorted(self.keys, keys).clamp(max=len(self.keys) - 1)
        return self.rows[indices] * (self.keys[indices] == keys)

    def build_context_ids(self, words: Sequence[str], targets: Sequence[Sequence[int]]) -> Tensor:
        """Return the rows of the `words` around `targets`, nearest last: (target_count, 2, 20)."""
        rows = nn.functional.pad(self.look_up_words(words), (_MEAN_WORD_COUNT, _MEAN_WORD_COUNT))
        distances = torch.arange(_MEAN_WORD_COUNT, 0, -1)
        ends = torch.tensor([(tokens[0], tokens[-1]) for tokens in targets]).view(-1, 2, 1)
        return rows[_MEAN_WORD_COUNT + ends + torch.stack([-distances, distances])]

    def encode_context_ids(self, context_ids: Tensor) -> Tensor:
        """Map `context_ids` to shape (target_count, 3 * highway_width)."""
        left, right = self.vectors[context_ids[:, :, -_GRU_WORD_COUNT:]].unbind(1)
        mean = nn.functional.embedding_bag(context_ids.flatten(1), self.vectors, padding_idx=0)
        inputs = torch.cat([self.left(left)[1][-1], self.right(right)[1][-1], mean], 1)
        carry = nn.functional.pad(inputs, (0, self.vectors.shape[1]))
        return torch.cat([self.context_terms(inputs), carry], -1)

    def encode_word_ids(self, rows: Tensor) -> Tensor:
        """Map `rows` to shape (*rows.shape, 3 * highway_width)."""
        vectors = self.vectors[rows]
        carry = nn.functional.pad(vectors, (self.context_terms.in_features, 0))
        return torch.cat([self.word_terms(vectors), carry], -1)

    def compute_logits(self, contexts: Tensor, words: Tensor) -> Tensor:
        """Return a logit for each broadcast pair of encoded `contexts` and `words`."""
        gate, transform, inputs = (contexts + words).chunk(3, -1)
        return self.output(torch.lerp(inputs, transform.relu(), gate.sigmoid()))[..., 0]

    def has_lemma(self, lemma: str, pos: str) -> bool:
        return bool(self.look_up_words([lemma]))

    def encode_contexts(self, passages: Sequence[Passage]) -> Tensor:
        parts = [self.build_context_ids(p.words, [t.tokens for t in p.targets]) for p in passages]
        return torch.cat([self.encode_context_ids(part) for part in torch.cat(parts).split(512)])

    def encode_lemmas(self, lemmas: Sequence[str], pos: str) -> Tensor:
        return self.encode_word_ids(self.look_up_words(lemmas))

    def score_substitutes(self, contexts: Tensor, words: Tensor) -> Tensor:
        # In blocks that stay in the processor's cache.
        columns = [
            torch.stack([self.compute_logits(context, block) for context in contexts])
            for block in words.split(_WORDS_PER_BLOCK)
        ]
        return torch.cat(columns, 1).sigmoid()
