"""A Lesk-like logit term for senses that users add.

The sense vectors keep only what separates WordNet's senses. This term compares the encoder's
states of the words around a target with those of a sense's gloss and examples.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from spacy.lang.en.stop_words import STOP_WORDS

from ..targets.types import Target

CONTEXT_SIZE = 12
"""The number of words on each side of a target that make up its context."""


class Topic(NamedTuple):
    """One sense's term. Its vectors are in float16, and already weighted."""

    vectors: np.ndarray
    """Shape (1 + competitor_count, encoder_width): the sense's topic, and then the topics of the
    WordNet senses that it competes with."""
    offset: float


def is_content_word(word: str) -> bool:
    """Return whether `word` counts towards a topic."""
    return word[0].isalnum() and word.lower() not in STOP_WORDS


def compute_topic_logits(
    topics: Mapping[int, Topic], words: list[str], targets: Sequence[Target], states: np.ndarray
) -> np.ndarray:
    """Return the term of `topics`, by sense id, for each pair of `targets`: (pair_count,).

    `words` are the passage's, and `states` the targets' unit states: (target_count, width).
    """
    positions = np.array([target.tokens[0] for target in targets])
    is_context = np.array([len(t) == 1 and is_content_word(words[t[0]]) for t, _ in targets])
    terms: list[float] = []
    for tokens, candidates in targets:
        logits = dict.fromkeys(candidates.sense_ids, 0.0)
        if sense_ids := [sense_id for sense_id in logits if sense_id in topics]:
            is_near = (abs(positions - tokens[0]) <= CONTEXT_SIZE) & ~np.isin(positions, tokens)
            context = states[is_context & is_near].sum(0)
            context /= np.linalg.norm(context) or 1
            # Not BLAS, whose sums depend on the thread count.
            similarities = [(topics[i].vectors * context).sum(1) for i in sense_ids]
            mean = np.mean([similarity[0] for similarity in similarities])
            for sense_id, (similarity, *others) in zip(sense_ids, similarities, strict=True):
                logits[sense_id] = similarity - max(others, default=mean) + topics[sense_id].offset
        terms += logits.values()
    return np.array(terms, np.float32)


def pack_topics(topics: Mapping[int, Topic]) -> dict[str, np.ndarray]:
    """Return `topics` as named arrays, or no arrays if there are none."""
    if not topics:
        return {}
    return {
        "topic_sense_ids": np.array(list(topics)),
        "topic_sizes": np.array([len(topic.vectors) for topic in topics.values()]),
        "topic_offsets": np.array([topic.offset for topic in topics.values()]),
        "topic_vectors": np.concatenate([topic.vectors for topic in topics.values()]),
    }


def unpack_topics(arrays: dict[str, np.ndarray]) -> dict[int, Topic]:
    """Remove the arrays of `pack_topics` from `arrays`, and return their topics."""
    if "topic_sense_ids" not in arrays:
        return {}
    vectors = np.split(arrays.pop("topic_vectors"), arrays.pop("topic_sizes").cumsum()[:-1])
    topics = map(Topic, vectors, arrays.pop("topic_offsets").tolist(), strict=True)
    return dict(zip(arrays.pop("topic_sense_ids").tolist(), topics, strict=True))
