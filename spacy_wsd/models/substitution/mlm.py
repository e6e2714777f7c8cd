"""A fit function from a pretrained masked language model."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import torch
from spacy.util import minibatch
from torch import Tensor
from torch.nn import functional

from ...storage.model_format import Files
from ...targets.types import Passage
from ...text.inflection import list_inflections
from ..hub_encoder import HubEncoder
from ..pytorch.pretrained_encoder import FrozenEncoder
from ..pytorch.transformer import WindowTensors
from ..windows import WindowSplitter

_HEADS = {
    "bert": ("cls.predictions.transform.dense", "cls.predictions.transform.LayerNorm"),
    "roberta": ("lm_head.dense", "lm_head.layer_norm"),
}
# Logits spread over about 20, and the sigmoid should not flatten their ends.
_TEMPERATURE = 4.0
_WINDOWS_PER_BATCH = 64
_CACHE_SIZE = 100_000


class MaskedLanguageModel:
    """The target is not masked, so one pass over a window serves all of its targets.

    A word's logit is the mean over its inflections, so that grammar does not decide,
    and is without the output bias, so that frequency does not.
    """

    def __init__(self, source: HubEncoder, cache_directory: Path | None = None) -> None:
        self._encoder = FrozenEncoder(source)
        if cache_directory:
            self._encoder.enable_cache(cache_directory)
        self._window_splitter = WindowSplitter(source.load_tokenizer())
        self._dense, self._norm = (
            [torch.from_numpy(source.load_tensor(f"{layer}.{kind}")) for kind in ("weight", "bias")]
            for layer in _HEADS[source.config["model_type"]]
        )
        embeddings = self._encoder.backbone.pieces.cpu()
        self._embeddings = embeddings - embeddings.mean(0)
        self._get_piece_ids = lru_cache(_CACHE_SIZE)(self._find_piece_ids)

    def has_lemma(self, lemma: str, pos: str) -> bool:
        return bool(self._get_piece_ids(lemma, pos))

    def encode_contexts(self, passages: Sequence[Passage]) -> Tensor:
        device = self._encoder.mean.device
        windows = (
            WindowTensors.from_window(w, device)
            for p in passages
            for w in self._window_splitter.split_passage(p)
        )
        states = torch.cat([self._encoder(b).cpu() for b in minibatch(windows, _WINDOWS_PER_BATCH)])
        hidden = functional.gelu(functional.linear(states, *self._dense))
        weight, bias = self._norm
        return functional.layer_norm(hidden, weight.shape, weight, bias)

    def encode_lemmas(self, lemmas: Sequence[str], pos: str) -> Tensor:
        bags = [self._get_piece_ids(lemma, pos) for lemma in lemmas]
        pieces = torch.tensor([piece for bag in bags for piece in bag], dtype=torch.int64)
        starts = torch.tensor([0, *map(len, bags)]).cumsum(0)[:-1]
        return functional.embedding_bag(pieces, self._embeddings, starts)

    def score_substitutes(self, contexts: Tensor, words: Tensor) -> Tensor:
        return (contexts @ words.T / _TEMPERATURE).sigmoid()

    def to_files(self) -> Files:
        return self._encoder.backbone.source.to_files()

    def _find_piece_ids(self, lemma: str, pos: str) -> list[int]:
        """Return the forms that are one piece each, as the model predicts no others."""
        encode = self._window_splitter.tokenizer.encode
        forms = (
            encode(f" {form}", add_special_tokens=False).ids
            for form in list_inflections(lemma, pos)
        )
        return [pieces[0] for pieces in forms if len(pieces) == 1]
