"""Token texts, and the boundaries that they mark."""

from functools import cache
from threading import Lock

import spacy
from spacy.language import Language
from spacy.tokens import Doc

_LOCK = Lock()
_SENTENCE_TERMINATORS = frozenset({".", "!", "?", "...", "…"})


def get_token_texts(doc: Doc) -> list[str]:
    """Return the text of each token of `doc`, without creating Token objects."""
    return list(map(doc.vocab.strings.__getitem__, doc.to_array("ORTH").tolist()))


def tokenize_text(text: str) -> list[str]:
    """Return the token texts of `text` by spaCy's default rules, whatever the host pipeline."""
    nlp = _get_blank_pipeline()
    # The memory zone keeps the vocabulary from growing, and is not thread-safe.
    with _LOCK, nlp.memory_zone():
        return get_token_texts(nlp.make_doc(text))


def is_paragraph_break(text: str) -> bool:
    """Return whether the token `text` is whitespace that contains an empty line."""
    return text.isspace() and text.count("\n") > 1


def is_sentence_end(text: str) -> bool:
    """Return whether the token `text` is final punctuation or a paragraph break."""
    return text in _SENTENCE_TERMINATORS or is_paragraph_break(text)


@cache
def _get_blank_pipeline() -> Language:
    return spacy.blank("en")
