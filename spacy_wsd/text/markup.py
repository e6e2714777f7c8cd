"""Remove the markup that spans several tokens: HTML, Markdown links and note marks."""

import re
from bisect import bisect_right
from html import unescape
from itertools import accumulate

from .normalization import PARAGRAPH_BREAK

_INLINE_TAGS = (
    "a|abbr|b|big|c|cite|code|del|em|font|i|ins|kbd|mark|q|s|small|span|strike|strong|sub|sup|"
    "time|tt|u|var|wbr"
)
BLOCK_TAGS = (
    "article|aside|blockquote|body|button|caption|center|dd|div|dl|dt|figcaption|figure|footer|"
    "form|h1|h2|h3|h4|h5|h6|head|header|hr|html|label|li|link|main|meta|nav|ol|option|p|pre|"
    "section|table|tbody|td|th|thead|title|tr|ul"
)
_EDITORIAL_NOTES = r"(?:citation|clarification) needed|(?:note|nb) ?\d{1,3}|edit|sic"
# The pattern runs over tokens joined by spaces, so it allows one wherever a tokenizer splits.
# Each quantifier is bounded, which keeps the search linear.
_MARKUP_PATTERN = re.compile(
    rf"""
    <[ ]?/?[ ]?
      (?i: (?P<block>{BLOCK_TAGS}) | (?P<line_break>br|img|input) | {_INLINE_TAGS} )
      (?: [ ]{{1,9}}[\w:]{{1,30}}(?:[ ]?-[ ]?\w{{1,30}}){{0,4}}[ ]?=[^<>]{{0,2000}} | [ ]?/ )?
      [ ]?>
    | (?P<entity>&[ ]?\#?[ ]?\w{{2,8}}[ ]?;)
    | \[[ ]?(?:
        \^?[ ]?\d{{1,3}}(?:[ ]?[-–,][ ]{{0,2}}\d{{1,3}}){{0,9}}
        | [a-z] | {_EDITORIAL_NOTES.replace(" ", "[ ]")}
      )[ ]?\](?![\w(])
    | (?:![ ]?)?\[(?=[^][]{{0,300}}\]\()
    | \]\((?:[^()\n]{{0,2000}}\)|\S{{0,2000}})
    """,
    re.VERBOSE,
)


def remove_markup(texts: list[str]) -> list[str]:
    """Return the token texts `texts` without their markup. A token may become empty.

    >>> remove_markup(["<", "i", ">", "ghost</i", ">", "river.[4", "]"])
    ['', '', '', 'ghost', '', 'river.', '']
    """
    joined = " ".join(texts)
    if not any(character in joined for character in "<&]"):
        return texts
    starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
    cleaned = list(texts)
    # From the end, so that the offsets inside a token stay valid.
    for match in reversed(list(_MARKUP_PATTERN.finditer(joined))):
        replacement = _get_replacement(match)
        if replacement is None:
            continue
        start, end = match.span()
        for i in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
            before, after = cleaned[i][: max(start - starts[i], 0)], cleaned[i][end - starts[i] :]
            cleaned[i], replacement = before + replacement + after, ""
    return cleaned


def _get_replacement(match: re.Match[str]) -> str | None:
    if match["entity"]:
        character = unescape(match["entity"].replace(" ", ""))
        return character if len(character) == 1 else None
    return PARAGRAPH_BREAK if match["block"] else " " if match["line_break"] else ""
