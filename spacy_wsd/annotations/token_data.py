"""Store senses in `doc.user_data`, and keep them valid when a Doc is retokenized or sliced.

Values are written under the keys that spaCy's extensions use, because `token._.set` is slow.
They are plain data, and refer to other tokens only by relative offsets, so they survive every
serialization, `Doc.from_docs` and `Span.as_doc`. The span group is derived from them.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple, cast

from spacy.tokens import Doc, Span, SpanGroup, Token

from ..lexicon.inventory import get_bundled_inventory
from ..lexicon.sense_keys import parse_sense_key
from ..text.heads import find_head
from ..text.morphology import guess_base_forms
from ..text.normalization import get_lookup_form
from .labels import SPANS_KEY, find_contiguous_ranges

STORED_ATTRIBUTES = ("sense", "sense_score", "sense_candidates")
# (The token's length, the distance in characters to the expression's previous token or 0.)
_EXTENT = "sense_extent"
# The Doc's length when its senses were written. A token key, because `from_docs` warns of others.
_TOKEN_COUNT_KEY = ("._.", "sense_token_count", 0, None)
_NAMES = frozenset({*STORED_ATTRIBUTES, _EXTENT, _TOKEN_COUNT_KEY[1]})
# Where Docs of formats 1 to 6 describe their glossary senses.
_GLOSSARY_KEY = "wsd_glossary"


class Expression(NamedTuple):
    """A tagged word or multiword."""

    tokens: Sequence[int]
    key: str
    score: float | None
    candidates: Sequence[Sequence[Any]]
    """(key, probability) pairs, best first. A glossary's sense has its fields as a third item."""


class _StoredToken(NamedTuple):
    start: int
    end: int
    expression_start: int
    """The offset of the first token of its expression."""


def write_senses(doc: Doc, expressions: Iterable[Expression]) -> None:
    """Replace the senses of `doc` and its span group with `expressions`."""
    expressions = list(expressions)
    _write_tokens(doc, expressions)
    doc.spans[SPANS_KEY] = _SenseSpanGroup(
        doc, name=SPANS_KEY, spans=_build_spans(doc, expressions)
    )


def get_stored_value(token: Token, name: str) -> Any:
    """Return the attribute `name` of `token`, after realigning a Doc whose tokens have changed."""
    doc, offset = token.doc, token.idx
    data: dict[Any, Any] = doc.user_data
    extent = data.get(("._.", _EXTENT, offset, None))
    if data.get(_TOKEN_COUNT_KEY) != len(doc) or (extent and extent[0] != len(token)):
        _realign_senses(doc)
    return data.get(("._.", name, offset, None))


def set_stored_value(token: Token, value: Any, name: str) -> None:
    """Set the attribute `name` of `token` to `value`."""
    data: dict[Any, Any] = token.doc.user_data
    data["._.", name, token.idx, None] = value


def get_previous_offset(token: Token) -> int | None:
    """Return the offset of the previous token of the expression of `token`, if there is one."""
    extent = get_stored_value(token, _EXTENT)
    return token.idx - extent[1] if extent and extent[1] else None


def read_expressions(doc: Doc) -> list[Expression]:
    """Return the expressions of `doc` on its current tokens, sorted by first token."""
    data: dict[Any, Any] = doc.user_data
    text, offsets = doc.text, doc.to_array("IDX").tolist()
    stored_by_token = defaultdict(list)
    for stored in _read_stored_tokens(doc, text, offsets):
        tokens = range(
            bisect_right(offsets, stored.start) - 1, bisect_right(offsets, stored.end - 1)
        )
        if len(tokens) > 1:
            key = data["._.", "sense", stored.start, None]
            pieces = [i for i in tokens if _is_part_of_lemma(doc[i].text, key)]
            for i in pieces or tokens[:1]:
                stored_by_token[i].append(stored._replace(end=stored.start))
        else:
            stored_by_token[tokens[0]].append(stored)
    tokens_by_start = defaultdict(list)
    for i, candidates in stored_by_token.items():
        if (selected := _select_stored_token(doc[i], candidates)) is not None:
            tokens_by_start[selected.expression_start].append(i)
    expressions = []
    for start, indices in tokens_by_start.items():
        key, score, pairs = (data.get(("._.", name, start, None)) for name in STORED_ATTRIBUTES)
        if glossary := data.get(_GLOSSARY_KEY):
            pairs = [(*p[:2], glossary[p[0]]) if p[0] in glossary else p for p in pairs or ()]
        expressions.append(Expression(indices, cast(str, key), score, pairs or ()))
    return expressions


class _SenseSpanGroup(SpanGroup):
    """Follows a retokenization, which spaCy does not apply to span groups."""

    def __len__(self) -> int:
        self._refresh()
        return super().__len__()

    def __getitem__(self, index: int) -> Span:
        self._refresh()
        return super().__getitem__(index)

    def __iter__(self) -> Iterator[Span]:
        self._refresh()
        return super().__iter__()

    def to_bytes(self) -> bytes:
        self._refresh()
        return super().to_bytes()

    def _refresh(self) -> None:
        try:
            doc = self.doc
        except RuntimeError:
            # The Doc has been garbage collected.
            return
        if doc.user_data.get(cast(Any, _TOKEN_COUNT_KEY), len(doc)) != len(doc):
            _realign_senses(doc)


def _realign_senses(doc: Doc) -> None:
    data: dict[Any, Any] = doc.user_data
    if not any(map(_is_sense_key, data)):
        return
    expressions, group = read_expressions(doc), doc.spans.get(SPANS_KEY)
    # Without this release's keys, the spans may be a user's gold labels. `from_json` zeroes ids.
    is_derived = any(_is_sense_key(key) and key[1] == _EXTENT for key in data)
    _write_tokens(doc, expressions)
    spans = _build_spans(doc, expressions)
    if group is None:
        if is_derived:
            doc.spans[SPANS_KEY] = _SenseSpanGroup(doc, name=SPANS_KEY, spans=spans)
    elif is_derived or _list_labels(group) == _list_labels(spans):
        # In place, because a caller may be reading this group.
        group.from_bytes(SpanGroup(doc, name=SPANS_KEY, spans=spans).to_bytes())


def _list_labels(spans: Any) -> list[tuple[int, int, int]]:
    return [(span.start_char, span.end_char, span.label) for span in spans]


def _write_tokens(doc: Doc, expressions: Iterable[Expression]) -> None:
    data: dict[Any, Any] = doc.user_data
    for stale_key in list(filter(_is_sense_key, data)):
        del data[stale_key]
    # `Doc.to_json` rejects an attribute that has no key. An empty Doc has no token to hold one.
    data.update(
        dict.fromkeys(("._.", name, 0 if len(doc) else None, None) for name in STORED_ATTRIBUTES)
    )
    if not len(doc):
        return
    data[_TOKEN_COUNT_KEY] = len(doc)
    offsets, lengths = doc.to_array(["IDX", "LENGTH"]).T.tolist()
    for tokens, key, score, candidates in expressions:
        previous_offset = offsets[tokens[0]]
        for token in tokens:
            offset = offsets[token]
            data["._.", "sense", offset, None] = key
            data["._.", "sense_score", offset, None] = score
            data["._.", "sense_candidates", offset, None] = candidates
            data["._.", _EXTENT, offset, None] = lengths[token], offset - previous_offset
            previous_offset = offset


def _build_spans(doc: Doc, expressions: Iterable[Expression]) -> list[Span]:
    spans = [
        Span(doc, start, end, key, span_id=str(tokens[0]))
        for tokens, key, _, _ in expressions
        for start, end in find_contiguous_ranges(tokens)
    ]
    return sorted(spans, key=attrgetter("start"))


def _is_sense_key(key: Any) -> bool:
    if isinstance(key, tuple) and len(key) == 4:
        # A span's values have an end offset.
        return key[0] == "._." and key[1] in _NAMES and key[3] is None
    return key == _GLOSSARY_KEY


def _read_stored_tokens(doc: Doc, text: str, offsets: list[int]) -> list[_StoredToken]:
    data: dict[Any, Any] = doc.user_data
    keys = {
        key[2]: value
        for key, value in data.items()
        # `Span.as_doc` also copies the values of the tokens outside the span.
        if value and _is_sense_key(key) and key[1] == "sense" and key[2] is not None
        if 0 <= key[2] < len(text)
    }
    inferred_links = None
    stored: dict[int, _StoredToken] = {}
    starts = sorted(keys)
    for index, start in enumerate(starts):
        if extent := data.get(("._.", _EXTENT, start, None)):
            length, previous = extent[0], start - extent[1]
        else:
            if inferred_links is None:
                inferred_links = _infer_links(doc, starts)
            token = doc[bisect_right(offsets, start) - 1]
            end = min([token.idx + len(token), *starts[index + 1 : index + 2]])
            length, previous = max(end - start, 1), inferred_links.get(start, start)
        is_linked = previous in stored and keys[previous] == keys[start]
        expression_start = stored[previous].expression_start if is_linked else start
        stored[start] = _StoredToken(start, start + length, expression_start)
    return list(stored.values())


def _infer_links(doc: Doc, offsets: list[int]) -> dict[int, int]:
    """Return each token's previous token from the spans, for a Doc from JSON or formats 1 to 6.

    `Doc.from_json` drops span ids. The parts of a split verb then share only key and score.
    """
    data: dict[Any, Any] = doc.user_data
    links: dict[int, int] = {}
    last_offsets: dict[Any, int] = {}
    group = doc.spans.get(SPANS_KEY)
    for span in SpanGroup.__iter__(group) if group is not None else ():
        inside = offsets[
            bisect_right(offsets, span.start_char - 1) : bisect_right(offsets, span.end_char - 1)
        ]
        if not inside:
            continue
        links |= dict(zip(inside[1:], inside, strict=False))
        identity = span.id or (span.label, data.get(("._.", "sense_score", inside[0], None)))
        if identity in last_offsets:
            links[inside[0]] = last_offsets.pop(identity)
        elif span.id or (len(inside) == 1 and parse_sense_key(span.label_).lemma.count("_") == 1):
            last_offsets[identity] = inside[-1]
    return links


def _select_stored_token(token: Token, candidates: list[_StoredToken]) -> _StoredToken | None:
    """Return the one of `candidates`, the former tokens inside `token`, whose sense it takes."""
    first = candidates[0]
    if len(candidates) == 1 and first.end - first.start in (0, len(token)):
        return first
    data: dict[Any, Any] = token.doc.user_data
    text, position = token.text, 0
    items: list[tuple[str, _StoredToken | None]] = []
    for stored in candidates:
        items += [(word, None) for word in text[position : stored.start - token.idx].split()]
        position = stored.end - token.idx
        items.append((text[stored.start - token.idx : position] or text, stored))
    items += [(word, None) for word in text[position:].split()]
    pos_tags = [
        stored and parse_sense_key(data["._.", "sense", stored.start, None]).pos
        for _, stored in items
    ]
    head = find_head(text, [word for word, _ in items], pos_tags)
    return None if head is None else items[head][1]


def _is_part_of_lemma(text: str, key: str) -> bool:
    lemma = get_lookup_form(parse_sense_key(key).lemma or key)
    bases = guess_base_forms(get_lookup_form(text), get_bundled_inventory().irregular_forms)
    return any(
        base.isalnum() and (base in lemma.split() or lemma.startswith(base) or lemma.endswith(base))
        for base, _ in bases
    )
