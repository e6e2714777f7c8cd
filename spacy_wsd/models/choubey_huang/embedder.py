"""Word embeddings from any spaCy tok2vec layer."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
from safetensors.numpy import load, save
from spacy.tokens import Doc
from spacy.training import minibatch_by_words
from spacy.util import registry
from spacy.vectors import Vectors
from thinc.api import Model, Optimizer, get_torch_default_device, to_numpy, torch2xp, xp2torch
from torch import Tensor
from tqdm import tqdm

from ...errors import ModelError, require_extra
from ...storage.model_format import Files
from ..pytorch.caches import ArrayCache
from .bilstm import Sequences
from .vectors import STATIC_VECTORS

type Text = tuple[str, ...]
_CONFIG_FILE = "tok2vec.json"
_ARRAYS_FILE = "tok2vec.safetensors"
_VECTORS_FILE = "vectors.msgpack"
_BATCH_WORD_COUNT = 1000


class Embedder:
    """Wraps a tok2vec layer. Static vectors and transformers are frozen, and others trained.

    A transformer is saved by name only.
    """

    def __init__(self, config: dict[str, Any], vectors: Vectors) -> None:
        """Create the layer that `config` describes, over `vectors`.

        Raises:
            ModelError: If `config` sets `trust_remote_code`.
        """
        self._config = json.dumps(config, sort_keys=True).encode()
        if b"trust_remote_code" in self._config:
            raise ModelError("A model may not run code of its own. Remove trust_remote_code.")
        if b"spacy-transformers." in self._config:
            require_extra("paper", "spacy_transformers")
        self._vocab = spacy.blank("en").vocab
        self._vocab.vectors = vectors
        self._tok2vec: Model = registry.resolve({"model": config})["model"]
        sample = self._create_docs([("A", "word")])
        self.width = self._tok2vec.initialize(X=sample).predict(sample)[0].shape[1]
        self._is_transformer = any(node.shims for node in self._tok2vec.walk())
        self.is_trainable = bool(self._get_parameters()) and not self._is_transformer
        self._cache: ArrayCache | None = None

    @classmethod
    def from_files(cls, files: Files) -> Embedder:
        """Load the embedder in a saved model's `files`."""
        arrays: dict[str, Any] = load(files[_ARRAYS_FILE])
        vectors = Vectors().from_bytes(files[_VECTORS_FILE])
        embedder = cls(json.loads(files[_CONFIG_FILE]), vectors)
        for name, (node, parameter) in embedder._get_parameters().items():
            node.set_param(parameter, node.ops.asarray_f(arrays[name]))
        return embedder

    def to_files(self) -> Files:
        """Return the files that `from_files` reads."""
        arrays = {
            name: np.ascontiguousarray(to_numpy(node.get_param(parameter)))
            for name, (node, parameter) in self._get_parameters().items()
        }
        return {
            _CONFIG_FILE: self._config,
            _ARRAYS_FILE: save(arrays),
            _VECTORS_FILE: self._vocab.vectors.to_bytes(exclude=["strings"]),
        }

    def enable_cache(self, directory: Path, texts: Iterable[Text]) -> None:
        """Cache a transformer's embeddings in `directory` from now on, beginning with `texts`."""
        if self._is_transformer and not self._get_parameters():
            self._cache = ArrayCache(directory, self._config, self.width)
            self._fill_cache(self._cache, texts)

    def __call__(self, texts: Sequence[Text]) -> Sequences:
        """Return the embeddings of `texts`, of shape (word_count, width)."""
        if self._tok2vec.name == STATIC_VECTORS:
            return self._embed_distinct_words(texts)
        if self._cache is None:
            embeddings = dict(
                item for batch in _batch_texts(texts) for item in self._embed_texts(batch)
            )
            return Sequences.from_list([embeddings[text] for text in texts])
        self._fill_cache(self._cache, texts)
        rows = (
            self._cache.read_matrices(map(_get_cache_key, texts))
            .to(get_torch_default_device())
            .float()
        )
        return Sequences(rows, _get_sizes(texts, rows))

    def begin_update(self, texts: Sequence[Text]) -> Sequences:
        """Return the embeddings of `texts`, with a hook that passes their gradient to thinc."""
        if not self.is_trainable:
            return self(texts)
        arrays, backprop = self._tok2vec.begin_update(self._create_docs(texts))
        embedded = Sequences.from_list(list(map(xp2torch, arrays)))
        embedded.rows.requires_grad_().register_hook(
            _create_gradient_hook(backprop, embedded.sizes)
        )
        return embedded

    def finish_update(self, optimizer: Optimizer) -> None:
        """Apply the layer's gradients with `optimizer`, if it is trainable."""
        if self.is_trainable:
            self._tok2vec.finish_update(optimizer)

    def _embed_distinct_words(self, texts: Sequence[Text]) -> Sequences:
        """Embed each distinct word once, because static vectors ignore the context."""
        index_by_word: dict[str, int] = {}
        row_indices = [
            index_by_word.setdefault(word, len(index_by_word)) for text in texts for word in text
        ]
        ((_, rows),) = self._embed_texts([tuple(index_by_word)])
        return Sequences(
            rows, _get_sizes(texts, rows), torch.tensor(row_indices, device=rows.device)
        )

    def _fill_cache(self, cache: ArrayCache, texts: Iterable[Text]) -> None:
        if missing := [text for text in dict.fromkeys(texts) if _get_cache_key(text) not in cache]:
            for batch in tqdm(_batch_texts(missing), "Embedding", delay=5):
                cache.write_matrices(
                    (_get_cache_key(text), rows) for text, rows in self._embed_texts(batch)
                )

    def _embed_texts(self, texts: list[Text]) -> Iterable[tuple[Text, Tensor]]:
        return zip(
            texts, map(xp2torch, self._tok2vec.predict(self._create_docs(texts))), strict=True
        )

    def _create_docs(self, texts: Iterable[Text]) -> list[Doc]:
        return [Doc(self._vocab, list(text)) for text in texts]

    def _get_parameters(self) -> dict[str, tuple[Model, str]]:
        nodes = enumerate(self._tok2vec.walk())
        return {f"{i}.{name}": (node, name) for i, node in nodes for name in node.param_names}


def _create_gradient_hook(backprop: Callable, sizes: Tensor) -> Callable[[Tensor], None]:
    def hook(gradient: Tensor) -> None:
        backprop([torch2xp(part) for part in gradient.contiguous().split(sizes.tolist())])

    return hook


def _get_sizes(texts: Sequence[Text], rows: Tensor) -> Tensor:
    return torch.tensor(list(map(len, texts)), device=rows.device)


def _batch_texts(texts: Iterable[Text]) -> list[list[Text]]:
    # spacy-transformers pads to a batch's longest text.
    ordered = sorted(dict.fromkeys(texts), key=lambda text: (len(text), sum(map(len, text))))
    return list(minibatch_by_words(ordered, _BATCH_WORD_COUNT))


def _get_cache_key(text: Text) -> bytes:
    return json.dumps(text).encode()
