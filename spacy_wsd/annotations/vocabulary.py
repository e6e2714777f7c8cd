"""List the senses that documents use, with example sentences, for flashcards."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacy.tokens import Doc

from ..lexicon.difficulty import estimate_zipf
from ..lexicon.sense import Sense
from ..text.tokenization import get_token_texts, is_sentence_end
from .extensions import describe_key
from .token_data import read_expressions

# The most tokens of a sentence on each side of its word.
_CONTEXT_SIZE = 25
_CLOSING_MARKS = frozenset("”’)]")


class VocabularyEntry(NamedTuple):
    """A sense, its number of occurrences, and the sentence and score of the most certain one."""

    sense: Sense
    occurrence_count: int
    sentence: str
    score: float


def collect_vocabulary(doc: Doc) -> Iterator[VocabularyEntry]:
    """Yield an entry for each tagged expression of `doc`."""
    text, words = doc.text, get_token_texts(doc)
    offsets = [*doc.to_array("IDX").tolist(), len(text)]
    boundaries = [0, *_find_sentence_ends(doc, words), len(words)]
    for tokens, key, score, candidates in read_expressions(doc):
        if sense := describe_key(key, candidates):
            first = boundaries[bisect_left(boundaries, tokens[0] + 1) - 1]
            last = boundaries[bisect_left(boundaries, tokens[-1] + 1)]
            start, end = (
                max(first, tokens[0] - _CONTEXT_SIZE),
                min(last, tokens[-1] + 1 + _CONTEXT_SIZE),
            )
            sentence = " ".join(text[offsets[start] : offsets[end]].split())
            yield VocabularyEntry(
                sense, 1, "…" * (start > first) + sentence + "…" * (end < last), score or 0.0
            )


def merge_entries(entries: Iterable[VocabularyEntry]) -> list[VocabularyEntry]:
    """Return one entry for each sense in `entries`, with their counts added."""
    best: dict[str, VocabularyEntry] = {}
    counts: Counter[str] = Counter()
    for entry in entries:
        key = entry.sense.key
        counts[key] += entry.occurrence_count
        if key not in best or _get_quality(entry) > _get_quality(best[key]):
            best[key] = entry
    return [entry._replace(occurrence_count=counts[key]) for key, entry in best.items()]


def sort_by_difficulty(entries: Iterable[VocabularyEntry]) -> list[VocabularyEntry]:
    """Return `entries` with the hardest sense first."""
    return sorted(entries, key=lambda e: (estimate_zipf(e.sense, e.score), e.sense.key))


def _get_quality(entry: VocabularyEntry) -> tuple[bool, float]:
    """Prefer a sentence to a heading or an entry of a table of contents."""
    return entry.sentence.count(" ") >= 4, entry.score


def _find_sentence_ends(doc: Doc, words: list[str]) -> Iterator[int]:
    for end, word in enumerate(words, 1):
        if is_sentence_end(word):
            # A straight quote closes the sentence if no space precedes it.
            is_closed = end < len(words) and (
                words[end] in _CLOSING_MARKS
                or (words[end] in "\"'" and not doc[end - 1].whitespace_ and not word.isspace())
            )
            yield end + is_closed
