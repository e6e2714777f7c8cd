"""A Doc's senses as plain records."""

from typing import Any

from spacy.tokens import Doc

from .extensions import describe_key
from .labels import find_contiguous_ranges
from .token_data import Expression, read_expressions

_SENSE_FIELDS = ("lemma", "pos", "gloss", "synset", "supersense", "ili")
RECORD_FIELDS = ("id", "start", "end", "text", "key", "score", *_SENSE_FIELDS)


def to_records(doc: Doc) -> list[dict[str, Any]]:
    """Return a JSON-serializable dict for each span of an expression of `doc`, in text order.

    A record has `id` (1, 2, 3 in each Doc, shared by the parts of a split expression), the
    character offsets `start` and `end`, `text`, `key`, `score`, and the sense's `lemma`, `pos`,
    `gloss`, `synset`, `supersense` and `ili`, each None if the sense lacks it.
    """
    return [record for record, _ in list_records_with_expressions(doc)]


def list_records_with_expressions(doc: Doc) -> list[tuple[dict[str, Any], Expression]]:
    """Return each of `to_records(doc)` with the expression that it is a span of."""
    text, results = doc.text, []
    for id_, expression in enumerate(read_expressions(doc), 1):
        sense = describe_key(expression.key, expression.candidates)
        fields = {name: getattr(sense, name, None) for name in _SENSE_FIELDS}
        for first, end_token in find_contiguous_ranges(expression.tokens):
            last = doc[end_token - 1]
            start, end = doc[first].idx, last.idx + len(last)
            record = {"id": id_, "start": start, "end": end, "text": text[start:end]}
            record |= {"key": expression.key, "score": expression.score} | fields
            results.append((record, expression))
    return sorted(results, key=lambda result: result[0]["start"])
