"""The span groups and user data in which a Doc stores labelled senses."""

from collections.abc import Iterable
from typing import NamedTuple

from spacy.tokens import Doc, Span

SPANS_KEY = "senses"
COMPLETE_KEY = "senses_complete"
"""The span group of the ranges in which an unlabelled word has no sense."""
INSTANCES_KEY = "sense_instances"
"""The span group of a benchmark's given targets."""
SOURCE_KEY = "wsd_source"
"""The `user_data` entry that names the document which a passage comes from."""
EXAMPLE_SOURCE = "wordnet-example"
DEFINITION_SOURCE = "wordnet-definition"


class Label(NamedTuple):
    """One labelled expression: its token indices, and every acceptable key."""

    tokens: tuple[int, ...]
    keys: list[str]


def get_labels(doc: Doc) -> list[Label]:
    """Return the expressions in the `senses` group of `doc`, joining spans that share an id."""
    expressions: dict[object, tuple[set[int], dict[str, None]]] = {}
    spans: Iterable[Span] = doc.spans.get(SPANS_KEY, ())
    for span in spans:
        tokens, keys = expressions.setdefault(span.id or (span.start, span.end), (set(), {}))
        tokens.update(range(span.start, span.end))
        keys[span.label_] = None
    labels = [Label(tuple(sorted(tokens)), list(keys)) for tokens, keys in expressions.values()]
    return sorted(labels, key=lambda label: label.tokens)


def get_complete_tokens(doc: Doc) -> set[int]:
    """Return the indices of the tokens of `doc` for which a missing label means no sense."""
    return {i for span in doc.spans.get(COMPLETE_KEY, ()) for i in range(span.start, span.end)}


def find_contiguous_ranges(tokens: Iterable[int]) -> list[tuple[int, int]]:
    """Return the start and end of each run of adjacent indices in the sorted `tokens`.

    >>> find_contiguous_ranges([1, 2, 5])
    [(1, 3), (5, 6)]
    """
    ranges: list[tuple[int, int]] = []
    for token in tokens:
        start = ranges.pop()[0] if ranges and ranges[-1][1] == token else token
        ranges.append((start, token + 1))
    return ranges
