"""The candidate senses of an expression, and the features that a model sees of each."""

from enum import IntEnum
from typing import NamedTuple

from .sense import PARTS_OF_SPEECH

NO_SENSE = -1
"""The sense id of the answer "this expression has no sense"."""


class ExpressionType(IntEnum):
    """How an expression's tokens are arranged: one, several adjacent, or with a gap."""

    SINGLE = 0
    MULTIWORD = 1
    SPLIT = 2


# Each expression type has one candidate type for NO_SENSE, and four for each part of speech.
_TYPES_PER_EXPRESSION_TYPE = 1 + 4 * len(PARTS_OF_SPEECH)
CANDIDATE_TYPE_COUNT = len(ExpressionType) * _TYPES_PER_EXPRESSION_TYPE


class CandidateSenses(NamedTuple):
    """The senses that an expression may have. `NO_SENSE` is first, unless the target is given."""

    sense_ids: tuple[int, ...]
    candidate_types: tuple[int, ...]


NO_CANDIDATES = CandidateSenses((), ())


def get_no_sense_type(expression_type: ExpressionType) -> int:
    """Return the candidate type of `NO_SENSE` for `expression_type`."""
    return expression_type * _TYPES_PER_EXPRESSION_TYPE


def get_candidate_type(
    expression_type: ExpressionType, pos_id: int, is_inflected: bool, is_capitalized: int
) -> int:
    """Return the index that encodes what a candidate's synset does not tell the model.

    Args:
        expression_type: The arrangement of the target's tokens.
        pos_id: The sense's index in `PARTS_OF_SPEECH`.
        is_inflected: Whether the text is an inflection of the sense's lemma.
        is_capitalized: 1 if the lemma has a capital letter, else 0.
    """
    features = 4 * pos_id + 2 * is_inflected + is_capitalized
    return expression_type * _TYPES_PER_EXPRESSION_TYPE + 1 + features
