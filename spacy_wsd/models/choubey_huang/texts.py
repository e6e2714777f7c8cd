"""The sentences, glosses and examples that the model of Choubey and Huang encodes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...lexicon.sense import Sense
from ...targets.types import Passage
from ...text.normalization import MAX_WORD_LENGTH, normalize_unicode
from ...text.tokenization import is_sentence_end, tokenize_text
from .embedder import Text

# Longer sentences are cut, as attention costs their length for each candidate.
_MAX_WORD_COUNT = 100


class Sentence(NamedTuple):
    """A sentence, and some candidates of its targets."""

    words: Text
    pair_indices: np.ndarray
    """Each candidate's row among its passage's pairs."""
    sense_ids: np.ndarray
    word_indices: np.ndarray
    """The first word of each candidate's target."""


def split_sentences(passage: Passage, pair_indices: np.ndarray) -> Iterator[Sentence]:
    """Yield the sentences of `passage` that contain the sorted `pair_indices`."""
    token_indices = [i for i, word in enumerate(passage.words) if not word.isspace()]
    first_tokens = [target.tokens[0] for target in passage.targets]
    word_indices = np.array(
        [max(bisect_right(token_indices, first) - 1, 0) for first in first_tokens], int
    )
    word_indices = word_indices[passage.pairs.target_indices[pair_indices]]
    start = 0
    for end, token in enumerate(token_indices, 1):
        # The next token may be a paragraph break, which is not kept.
        following = [word for word in passage.words[token + 1 : token + 2] if word.isspace()]
        is_last = any(map(is_sentence_end, [passage.words[token], *following]))
        if is_last or end == len(token_indices) or end - start == _MAX_WORD_COUNT:
            part = slice(*np.searchsorted(word_indices, [start, end]))
            if len(sentence_pairs := pair_indices[part]):
                words = _normalize_words([passage.words[i] for i in token_indices[start:end]])
                yield Sentence(
                    words,
                    sentence_pairs,
                    passage.pairs.sense_ids[sentence_pairs],
                    word_indices[part] - start,
                )
            start = end


def tokenize_gloss_and_example(sense: Sense) -> tuple[Text, Text]:
    """Return the words of the gloss of `sense`, and of its first example, if any."""
    gloss, example = (
        _normalize_words(tokenize_text(text)) for text in (sense.gloss, *sense.examples, "")[:2]
    )
    return gloss, example


def _normalize_words(words: Sequence[str]) -> Text:
    spellings = (normalize_unicode(word[:MAX_WORD_LENGTH]) for word in words[:_MAX_WORD_COUNT])
    return tuple(spelling or "_" for spelling in spellings)
