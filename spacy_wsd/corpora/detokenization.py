"""Detokenize a corpus into ordinary text, and align its labels with a Doc."""

from collections.abc import Sequence
from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotations.labels import COMPLETE_KEY, SOURCE_KEY, SPANS_KEY, find_contiguous_ranges
from ..text.normalization import NO_SPACE_BEFORE_PATTERN

_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "-LSB-": "[",
            "-RSB-": "]", "``": '"', "''": '"', "`": "'"}  # fmt: skip
_NO_SPACE_AFTER = {"(", "[", "{", "$", "``", "`", "-LRB-", "-LCB-", "-LSB-"}


@dataclass
class CorpusToken:
    """One token of a corpus, which may hold several words."""

    text: str
    keys: Sequence[str] = ()
    id: str = ""
    """Shared by the parts of a split expression."""
    is_complete: bool = False
    """Whether the lack of a key means that the token has no sense."""
    tag: str = ""


def detokenize(tokens: Sequence[CorpusToken]) -> tuple[str, list[tuple[int, int]]]:
    """Return the text of `tokens`, and each one's character range in it.

    >>> detokenize([CorpusToken(text) for text in "`` It 's here ! ''".split()])[0]
    '"It\\'s here!"'
    """
    parts: list[str] = []
    ranges = []
    length = 0
    previous = None
    for corpus_token in tokens:
        space = (
            bool(parts)
            and previous not in _NO_SPACE_AFTER
            and not NO_SPACE_BEFORE_PATTERN.fullmatch(corpus_token.text)
        )
        text = _ESCAPES.get(corpus_token.text, corpus_token.text)
        parts.append(" " * space + text)
        length += len(parts[-1])
        ranges.append((length - len(text), length))
        previous = corpus_token.text
    return "".join(parts), ranges


def build_labelled_doc(
    nlp: Language, tokens: Sequence[CorpusToken], source: str
) -> tuple[Doc, list[tuple[int, int]]]:
    """Return a Doc of `nlp` with the labels of `tokens`, and each one's token range in it.

    A label that ends inside a token, such as "mid" in "mid-1960s", covers all of it.
    `source` names the document.
    """
    text, character_ranges = detokenize(tokens)
    doc = nlp.make_doc(text)
    token_by_offset = [token.i for token in doc for _ in token.text_with_ws]
    spans: list[Span] = []
    complete: set[int] = set()
    ranges = [
        (token_by_offset[start], token_by_offset[end - 1] + 1) for start, end in character_ranges
    ]
    for corpus_token, (first, last) in zip(tokens, ranges, strict=True):
        spans += [
            Span(doc, first, last, key, span_id=corpus_token.id or 0) for key in corpus_token.keys
        ]
        if corpus_token.is_complete:
            complete.update(range(first, last))
    doc.spans[SPANS_KEY] = spans
    doc.spans[COMPLETE_KEY] = [doc[a:b] for a, b in find_contiguous_ranges(sorted(complete))]
    doc.user_data[SOURCE_KEY] = source
    return doc, ranges


@dataclass
class Document:
    """A corpus document."""

    name: str
    sentences: list[list[CorpusToken]]

    @property
    def tokens(self) -> list[CorpusToken]:
        """The tokens of all sentences."""
        return [corpus_token for sentence in self.sentences for corpus_token in sentence]
