"""Normalize spellings, so that a text's words match an inventory's lemmas."""

import re
import unicodedata

# No lemma is this long, and truncating to it bounds the work per token.
MAX_WORD_LENGTH = 200
PARAGRAPH_BREAK = "\n\n"
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ´`", "'")
    | dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("‐‑", "-")
    | dict.fromkeys("‒–—―", "--")
    | {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}
)
# Accents, and invisible characters such as soft hyphens and byte order marks.
_DROPPED_CATEGORIES = {"Mn", "Cf", "Cs"}
_JOINER_PATTERN = re.compile(r"[\s_]+|(?<!-)-(?!-)")
_POSSESSIVE_PATTERN = re.compile(r"(?<=\S)('s\b|(?<=s)'(?= ))")
NO_SPACE_BEFORE_PATTERN = re.compile(
    r"[.,;:!?%)\]}]+|''?|'(s|m|d|re|ve|ll)|n't|-R.B-", re.IGNORECASE
)
"""The tokens that are typed with no space before them."""


def normalize_unicode(text: str) -> str:
    """Return `text` without accents, ligatures and typographic marks.

    >>> normalize_unicode("the café’s")
    "the cafe's"
    """
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFKD", text.translate(_TYPOGRAPHY))
    return "".join(
        char for char in letters if unicodedata.category(char) not in _DROPPED_CATEGORIES
    )


def get_lookup_form(text: str) -> str:
    """Return the word or lemma `text` in lower case, with one space between its parts.

    >>> get_lookup_form("Adam’s_apple"), get_lookup_form("well-known")
    ("adam 's apple", 'well known')
    """
    text = normalize_unicode(text).lower()
    if text.isalnum():
        return text
    return _POSSESSIVE_PATTERN.sub(r" \1", " ".join(_JOINER_PATTERN.sub(" ", text).split()))
