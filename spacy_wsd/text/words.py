"""Normalize a Doc's tokens into the words that candidate lookup and the encoder both read.

The words are what spaCy's tokenizer gives for the same text without markup, line-end
hyphenation or informal spellings. Only the tokens' texts are read, not their spacing.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from spacy.lang.en.stop_words import STOP_WORDS

from .markup import remove_markup
from .normalization import (
    MAX_WORD_LENGTH,
    NO_SPACE_BEFORE_PATTERN,
    PARAGRAPH_BREAK,
    normalize_unicode,
)
from .tokenization import tokenize_text

GLUED_PUNCTUATION_PATTERN = re.compile(
    r"""((?:[][(){};!?"“”—–…]|--+|\.\.\.+|(?<!\d)[,:]|[,:](?!\d))+)"""
)
"""Punctuation that never occurs inside a word."""
_CACHE_SIZE = 50_000
# Emphasis, superscript note marks and daggers. A pair of backticks is an opening quote.
_DECORATION_PATTERN = re.compile(r"[*~¹²³⁰⁴-⁹†‡]+|(?<!`)`(?!`)|(?<![^\W_])_+|_+(?![^\W_])")
_SEPARATOR_PATTERN = re.compile(r"[\s|\x00-\x1f\x7f]+")
_PUNCTUATION_PATTERN = re.compile(r"--+|\.\.\.+|.")
_URL_PATTERN = re.compile(r"://|www\.|\w@\w")
_LINE_END_HYPHENS = ("-", "‐", "\u00ad", "¬")
_LINE_PREFIX_PATTERN = re.compile(r">+|#+")
_PRONOUNS = frozenset("i you he she it we they that there what who".split())
_AUXILIARIES = frozenset(
    "ai are ca could did do does had has have is must need should was were wo would".split()
)
# spaCy splits "Im" and "dont" like "I'm" and "don't". These follow the listed words.
_CLITICS = {
    "m": ("'m", frozenset({"i"})),
    "nt": ("n't", _AUXILIARIES),
    **{clitic: (f"'{clitic}", _PRONOUNS) for clitic in ("d", "ll", "re", "s")},
    "ve": ("'ve", _PRONOUNS | _AUXILIARIES),
}


class NormalizedText(NamedTuple):
    """Words, each with the range of tokens that it comes from. The ranges are sorted."""

    token_texts: list[str]
    words: list[str]
    token_starts: list[int]
    token_ends: list[int]

    def find_words(self, tokens: Iterable[int]) -> tuple[int, ...]:
        """Return the indices of the words of `tokens`, less punctuation glued to their ends."""
        indices: dict[int, None] = {}
        for token in tokens:
            first, end = (
                bisect_right(self.token_ends, token),
                bisect_left(self.token_starts, token + 1),
            )
            lexical = [i for i in range(first, end) if any(map(str.isalnum, self.words[i]))]
            indices |= dict.fromkeys(
                range(lexical[0], lexical[-1] + 1) if lexical else range(first, end)
            )
        return tuple(indices)

    def find_tokens(self, word_indices: Sequence[int]) -> list[int]:
        """Return the tokens of the sorted `word_indices`, and the whitespace that joins them."""
        tokens: list[int] = []
        # A word's first and last token. Others between them are line breaks or markup.
        bounds = {t for i in word_indices for t in (self.token_starts[i], self.token_ends[i] - 1)}
        for token in sorted(bounds):
            gap = range(tokens[-1] + 1 if tokens else token, token)
            if all(self.token_texts[i].isspace() for i in gap):
                tokens += gap
            tokens.append(token)
        return tokens


class WordNormalizer:
    """Turns token texts into a `NormalizedText`."""

    def __init__(self, is_word: Callable[[str], bool]) -> None:
        """`is_word` returns whether a spelling has senses."""
        self._is_word = is_word
        self._split_cached = lru_cache(_CACHE_SIZE)(self._split_token)

    def __call__(self, token_texts: list[str]) -> NormalizedText:
        """Return the words of `token_texts`."""
        result = NormalizedText(token_texts, [], [], [])
        _, words, starts, ends = result
        # The line breaks since the last word.
        break_count = 0
        for i, text in enumerate(remove_markup(token_texts)):
            if text == "*" and words and self._is_word(f"{words[-1]} *"):
                parts: Sequence[str] = (text,)
            else:
                parts = self._split_cached(text)
            for word in parts:
                if word == "\n":
                    break_count += 1
                    continue
                if not words or break_count:
                    if _LINE_PREFIX_PATTERN.fullmatch(word):
                        continue
                    is_joined = break_count == 1 and self._join_lines(result, word, i)
                    if words and break_count > 1:
                        _append_words(
                            result, [PARAGRAPH_BREAK], max(i - 1, starts[-1]), max(i, ends[-1])
                        )
                    break_count = 0
                    if is_joined:
                        continue
                elif word in _CLITICS and words[-1].lower() in _CLITICS[word][1]:
                    word = _CLITICS[word][0]
                elif word in "'’" and self._restore_final_g(words, token_texts[ends[-1] - 1]):
                    continue
                words.append(word)
                starts.append(i)
                ends.append(i + 1)
        return result

    def _split_token(self, text: str) -> tuple[str, ...]:
        """Return the words of one token, and "\\n" for each of its line breaks."""
        words: list[str] = []
        for line in text.split("\n"):
            for part in _SEPARATOR_PATTERN.split(line) if not line.isalnum() else [line]:
                words += map(self._respell_word, self._split_word(part))
            words.append("\n")
        return tuple(words[:-1])

    def _split_word(self, text: str) -> Iterator[str]:
        if len(text) > MAX_WORD_LENGTH or _URL_PATTERN.search(text):
            yield text[:MAX_WORD_LENGTH]
            return
        if not (text.isascii() and self._is_word(text) and "_" not in text):
            text = _DECORATION_PATTERN.sub("", text)
        if text.isalnum() or not any(map(str.isalpha, text)) or self._is_atomic(text):
            yield from filter(None, [text])
            return
        for index, part in enumerate(GLUED_PUNCTUATION_PATTERN.split(text)):
            if index % 2:
                yield from _PUNCTUATION_PATTERN.findall(part)
            elif part.isalpha() or part.endswith(_LINE_END_HYPHENS):
                yield part
            else:
                yield from tokenize_text(part)

    def _is_atomic(self, text: str) -> bool:
        """Return whether `text` is a clitic, an abbreviation or a word with a dropped "g"."""
        spelling = normalize_unicode(text)
        if NO_SPACE_BEFORE_PATTERN.fullmatch(spelling) or spelling.endswith("in'"):
            return True
        return "-" not in spelling and text.count(".") > 1 and self._is_word(text)

    def _respell_word(self, word: str) -> str:
        stem = word.rstrip("'’")
        if stem.endswith("in") and (stem != word or word.islower()) and self._lacks_final_g(stem):
            return f"{stem}g"
        return word

    def _restore_final_g(self, words: list[str], token_text: str) -> bool:
        """Handle an apostrophe after `words`. Return whether it stands for a dropped "g"."""
        if words[-1].lower().endswith("in") and self._lacks_final_g(words[-1]):
            words[-1] += "G" if words[-1].isupper() else "g"
            return True
        return token_text.endswith("in") and words[-1].endswith("ing")

    def _lacks_final_g(self, stem: str) -> bool:
        if stem.lower() in STOP_WORDS or self._is_word(stem):
            return False
        return f"{stem}g".lower() in STOP_WORDS or self._is_word(f"{stem}g")

    def _join_lines(self, text: NormalizedText, word: str, token: int) -> bool:
        """Join `word`, which begins a line, to a hyphenated last word of `text` if it is one."""
        words = text.words
        if not (words and words[-1].endswith(_LINE_END_HYPHENS) and word[0].isalpha()):
            return False
        # The hyphen may be a token, and then it may be a dash.
        word_count = 1 if len(words[-1]) > 1 else 2
        prefix = "".join(words[-word_count:])[:-1]
        if not prefix[-1:].isalpha():
            return False
        joined = self._split_cached(prefix + word)
        is_known = [self._is_known(part) for part in (joined[0], prefix, word)]
        if word_count == 2 and not is_known[0]:
            return False
        start, end = text.token_starts[-word_count], text.token_ends[-1]
        for column in text[1:]:
            del column[-word_count:]
        if is_known[0] or not (all(is_known[1:]) or word.istitle()):
            _append_words(text, joined, start, token + 1)
            return True
        # A compound such as "well-known" keeps its hyphen.
        _append_words(text, [prefix, "-"], start, end)
        return False

    def _is_known(self, word: str) -> bool:
        return word.lower() in STOP_WORDS or self._is_word(word)


def _append_words(text: NormalizedText, words: Sequence[str], start: int, end: int) -> None:
    text.words.extend(words)
    text.token_starts.extend([start] * len(words))
    text.token_ends.extend([end] * len(words))
