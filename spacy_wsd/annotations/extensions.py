"""The extension attributes of tokens and spans."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

from spacy.tokens import Span, Token

from ..lexicon.lookup import get_sense
from ..lexicon.sense import Sense
from .token_data import STORED_ATTRIBUTES, get_previous_offset, get_stored_value, set_stored_value

_CACHE_SIZE = 50_000


def register_extensions() -> None:
    """Add the `token._` and `span._` attributes. Creating a `wsd` component does this too."""
    for name in STORED_ATTRIBUTES:
        getter = (
            _get_candidates if name == "sense_candidates" else partial(get_stored_value, name=name)
        )
        Token.set_extension(
            name, getter=getter, setter=partial(set_stored_value, name=name), force=True
        )
    Token.set_extension("sense_info", getter=_get_sense_info, force=True)
    # `Matcher` rejects None, so these are empty for a token without a value.
    for name, field in {"sense_key": "key", "synset": "synset", "supersense": "supersense"}.items():
        Token.set_extension(name, getter=partial(_get_string_field, field=field), force=True)
    Token.set_extension("hypernyms", getter=_get_hypernyms, force=True)
    Span.set_extension("sense", getter=_get_span_sense, force=True)


def describe_key(key: str, candidates: Iterable[Sequence[Any]]) -> Sense | None:
    """Return the sense `key` from a token's stored `candidates` or from WordNet, or else None."""
    for candidate_key, _, *fields in candidates:
        if fields and candidate_key == key:
            return Sense.from_dict(fields[0])
    return _get_wordnet_sense(key)


_get_wordnet_sense = lru_cache(_CACHE_SIZE)(get_sense)


def _get_candidates(token: Token) -> list[tuple[str, float]]:
    return [(key, score) for key, score, *_ in get_stored_value(token, "sense_candidates") or ()]


def _get_sense_info(token: Token) -> Sense | None:
    key = get_stored_value(token, "sense")
    return describe_key(key, get_stored_value(token, "sense_candidates") or ()) if key else None


def _get_string_field(token: Token, field: str) -> str:
    if field == "key":
        return get_stored_value(token, "sense") or ""
    return getattr(_get_sense_info(token), field, None) or ""


def _get_hypernyms(token: Token) -> list[str]:
    sense = _get_sense_info(token)
    return list(sense.hypernyms) if sense else []


def _get_span_sense(span: Span) -> str | None:
    """Return the key of the expression that `span` covers, or of whose parts it is one."""
    if not len(span) or not (key := get_stored_value(span[0], "sense")):
        return None
    doc = span.doc
    offsets = {span[0].idx}
    for token in span[1:]:
        if get_previous_offset(token) in offsets:
            offsets.add(token.idx)
    continues_before = span.start and get_previous_offset(span[0]) == doc[span.start - 1].idx
    continues_after = span.end < len(doc) and get_previous_offset(doc[span.end]) == span[-1].idx
    is_covered = span[-1].idx in offsets and not (continues_before or continues_after)
    return key if is_covered else None
