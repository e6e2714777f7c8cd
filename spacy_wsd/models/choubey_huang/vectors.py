"""A tok2vec layer that gives each word its static vector, unchanged."""

from collections.abc import Callable, Sequence
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model

from ...errors import ModelError

STATIC_VECTORS = "static_vectors"


def create_static_vectors() -> Model:
    """Return a layer that maps Docs to arrays of shape (token_count, vector_width)."""
    return Model(STATIC_VECTORS, _forward)


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[Any, Callable]:
    if docs and not docs[0].vocab.vectors.size:
        raise ModelError("The pipeline has no word vectors. Name some with --paths.vectors.")
    return [model.ops.xp.stack([_get_vector(doc, word.text) for word in doc]) for doc in docs], list


def _get_vector(doc: Doc, word: str) -> Any:
    # GloVe's smaller files are in lower case.
    return doc.vocab.get_vector(word if doc.vocab.has_vector(word) else word.lower())
