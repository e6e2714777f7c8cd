"""Split a passage into windows of word pieces, which are encoded independently."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from ..targets.types import Passage
from ..text.normalization import MAX_WORD_LENGTH, NO_SPACE_BEFORE_PATTERN, normalize_unicode
from ..text.tokenization import is_sentence_end

WINDOW_SIZE = 128
ONNX_INPUT_NAMES = ("pieces", "cases", "pooling", "anchors")
"""The names of a `Window`'s fields in an exported graph."""
# An uncased encoder gets each word's letter case as a second input.
LOWER, TITLE, UPPER = range(3)
CASE_COUNT = 3

# The context pieces on each side of a split inside a sentence.
_OVERLAP = 16
# Enough for any word. The rest of a URL or a line of dashes is dropped.
_MAX_PIECES_PER_WORD = 12
_CACHE_SIZE = 50_000
# Byte-level tokenizers encode spaces. A passage has none, so they follow from punctuation.
_NO_SPACE_AFTER = frozenset("([{$-/")


class Window(NamedTuple):
    """The input of a context encoder."""

    piece_ids: np.ndarray
    """Shape (piece_count,), with the tokenizer's start and end pieces."""
    case_ids: np.ndarray
    """Shape (piece_count,)."""
    pooling: np.ndarray
    """Mean-pooling weights, of shape (target_count, piece_count)."""
    first_piece_indices: np.ndarray
    """Shape (target_count,)."""


class TokenPieces(NamedTuple):
    """The encoding of one token."""

    piece_ids: list[int]
    case_id: int
    is_sentence_end: bool


class WindowSplitter:
    """Tokenizes passages into word pieces, and splits them into windows."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        """Use `tokenizer`, whose padding and truncation are switched off."""
        self.tokenizer = tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.start_id, self.end_id = tokenizer.encode("").ids
        self._encode_cached = lru_cache(_CACHE_SIZE)(self._encode_word)

    def encode_words(self, words: Sequence[str]) -> list[TokenPieces]:
        """Return the pieces of each of `words`."""
        is_attached = map(_NO_SPACE_AFTER.__contains__, ["", *words])
        return list(map(self._encode_cached, words, is_attached, strict=False))

    def split_passage(self, passage: Passage) -> Iterator[Window]:
        """Yield windows that contain each target of `passage` once, in order."""
        if not passage.targets:
            return
        word_pieces, word_cases, sentence_ends = zip(*self.encode_words(passage.words), strict=True)
        sizes = list(map(len, word_pieces))
        offsets = [0, *accumulate(sizes)]
        piece_ids = list(chain.from_iterable(word_pieces))
        word_indices = np.arange(len(sizes)).repeat(sizes)
        case_ids = np.array(word_cases)[word_indices]
        target_tokens = [target.tokens for target in passage.targets]
        first_tokens = [tokens[0] for tokens in target_tokens]
        for word_start, word_end, start, end in _split_ranges(sentence_ends, offsets):
            rows = slice(bisect_left(first_tokens, word_start), bisect_left(first_tokens, word_end))
            if rows.start == rows.stop:
                continue
            pooling = np.zeros((rows.stop - rows.start, end - start + 2), np.float32)
            pooling[:, 1:-1] = np.equal.outer(first_tokens[rows], word_indices[start:end])
            for row, tokens in enumerate(target_tokens[rows]):
                for token in tokens[1:]:
                    pooling[row, 1:-1][offsets[token] - start : offsets[token + 1] - start] = 1
            yield Window(
                np.array([self.start_id, *piece_ids[start:end], self.end_id], np.int64),
                np.concatenate([[LOWER], case_ids[start:end], [LOWER]], dtype=np.int64),
                pooling / np.maximum(pooling.sum(1, keepdims=True), 1),
                pooling.argmax(1).astype(np.int64),
            )

    def _encode_word(self, text: str, is_attached: bool) -> TokenPieces:
        spelling = normalize_unicode(text[:MAX_WORD_LENGTH]).strip()
        if spelling in ("", "-", "/") or NO_SPACE_BEFORE_PATTERN.fullmatch(spelling):
            is_attached = True
        spaced = spelling if is_attached else f" {spelling}"
        piece_ids = self.tokenizer.encode(spaced, add_special_tokens=False).ids
        if spelling.isupper() and len(spelling) > 1:
            case_id = UPPER
        else:
            case_id = TITLE if spelling[:1].isupper() else LOWER
        # The first piece identifies a number as one, which is all that its context needs.
        is_number = spelling[:1].isdigit() and not any(map(str.isalpha, spelling))
        piece_count = 1 if is_number else _MAX_PIECES_PER_WORD
        return TokenPieces(piece_ids[:piece_count], case_id, is_sentence_end(text))


def _split_ranges(
    sentence_ends: Sequence[bool], offsets: list[int]
) -> Iterator[tuple[int, int, int, int]]:
    """Yield the range of words whose targets a window holds, and its range of pieces.

    Args:
        sentence_ends: Whether each word ends a sentence.
        offsets: The index of each word's first piece, and then the piece count.
    """
    max_piece_count = WINDOW_SIZE - 2
    word_start = piece_start = 0
    while offsets[-1] - piece_start > max_piece_count:
        last = bisect_right(offsets, piece_start + max_piece_count) - 1
        earliest = bisect_left(offsets, piece_start + max_piece_count // 3)
        if word_end := next((i for i in range(last, earliest, -1) if sentence_ends[i - 1]), 0):
            yield word_start, word_end, piece_start, offsets[word_end]
            piece_start = offsets[word_end]
        else:
            word_end = bisect_right(offsets, piece_start + max_piece_count - _OVERLAP) - 1
            yield word_start, word_end, piece_start, offsets[last]
            piece_start = offsets[word_end] - _OVERLAP
        word_start = word_end
    yield word_start, len(sentence_ends), piece_start, offsets[-1]
