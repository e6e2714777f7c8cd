"""Choose the word whose sense a token takes, if the token contains several words."""

from collections.abc import Sequence

# A noun phrase's head comes before the first of these.
_POSTMODIFIER_MARKERS = frozenset(
    "about against at between by during for from in into near of on over that through to under "
    "which who whose with without , ( ; : --".split()
)


def find_head(token_text: str, words: Sequence[str], pos_tags: Sequence[str | None]) -> int | None:
    """Return the index in `words` of the head of a token, or None if that has no sense.

    Words that punctuation glues together yield the first with a sense. A phrase, which the
    retokenizer merged, yields its head noun, or else its initial verb.

    Args:
        token_text: The token's text.
        words: Its words.
        pos_tags: The part of speech of each word's sense, or None for a word without one.

    >>> find_head("the bank of rivers", "the bank of rivers".split(), [None, "NOUN", None, "NOUN"])
    1
    """
    tagged = [i for i, pos in enumerate(pos_tags) if pos is not None]
    if len(token_text.split()) < 2 or not tagged:
        return next(iter(tagged), None)
    markers = (
        i for i in range(tagged[0] + 1, len(words)) if words[i].lower() in _POSTMODIFIER_MARKERS
    )
    end = next(markers, len(words))
    head = max((i for i in range(end) if words[i][0].isalnum()), default=tagged[0])
    is_verb_phrase = pos_tags[0] == "VERB" and (pos_tags[head] != "NOUN" or None in pos_tags[:head])
    if is_verb_phrase:
        return 0
    return head if pos_tags[head] is not None else None
