"""Compute vectors for senses that the model never saw, with its context encoder."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched, chain
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load

from ..errors import DataError
from ..lexicon.candidates import NO_CANDIDATES
from ..lexicon.glossary import GlossaryEntry
from ..lexicon.lexicon import Lexicon
from ..lexicon.sense import Sense
from ..models.base import WindowModel
from ..models.linear_algebra import normalize_rows
from ..models.sense_table import SenseTable, TargetEmbedding
from ..models.topics import Topic, is_content_word
from ..targets.detection import find_expression
from ..targets.types import Passage, Target
from ..text.normalization import get_lookup_form
from ..text.tokenization import tokenize_text

# Chosen on held-out SemCor documents with WordNet's senses as the glossary, on pseudowords, and
# on the development split of benchmarks/data/glossary-terms.tsv.
_GLOSS_WEIGHT = 0.5
_EXAMPLE_WEIGHT = 1.0
_PROTOTYPE_WEIGHT = 12.0
_BIAS_OFFSET = 1.0
_TOPIC_WEIGHT = 20.0
_TOPIC_OFFSET = 1.5
_MAX_COMPETITOR_COUNT = 12
_BATCH_SIZE = 256


class EncodedTexts(NamedTuple):
    """Texts that each contain a lemma. Every array has one row per text."""

    lemma_embeddings: np.ndarray
    topics: np.ndarray
    """The mean state of the other content words, at unit norm, or 0 if there are none."""
    features: np.ndarray
    """The input of the gloss map."""


def encode_senses(
    entries: Sequence[GlossaryEntry], lexicon: Lexicon, model: WindowModel, gloss_map: bytes
) -> SenseTable:
    """Return the table of `model` with `entries` appended.

    Args:
        entries: The new senses.
        lexicon: A lexicon whose last senses are `entries`.
        model: Encodes the glosses and examples.
        gloss_map: The content of its `GLOSS_MAP_FILE`.

    Raises:
        DataError: If an example does not contain its entry's lemma.
    """
    senses = [entry.sense for entry in entries]
    sense_ids = range(len(lexicon.keys) - len(entries), len(lexicon.keys))
    examples = [
        (index, locate_lemma(text, sense_id, lexicon, location))
        for index, (sense_id, (location, sense)) in enumerate(zip(sense_ids, entries, strict=True))
        for text in sense.examples
    ]
    lemma_embeddings, topic_sums, features = encode_glosses(senses, model)
    # The lemma in its definition counts as one example.
    example_sums, state_sums = _get_example_terms(lemma_embeddings, model)
    for batch in batched(examples, _BATCH_SIZE, strict=False):
        indices, texts = zip(*batch, strict=True)
        encoded = encode_texts(texts, model)
        terms = *_get_example_terms(encoded.lemma_embeddings, model), encoded.topics
        for sums, term in zip((example_sums, state_sums, topic_sums), terms, strict=True):
            np.add.at(sums, list(indices), term)
    gloss_vectors = _GLOSS_WEIGHT * features @ load(gloss_map)["map"].astype(np.float32)
    has_examples = np.array([bool(sense.examples) for sense in senses])
    table = model.table.append_senses(
        gloss_vectors + _EXAMPLE_WEIGHT * normalize_rows(example_sums),
        np.array([_compute_bias(sense, lexicon, model.table) for sense in senses]),
        _PROTOTYPE_WEIGHT * normalize_rows(state_sums) * has_examples[:, None],
    )
    topics = {
        sense_id: Topic(vectors, _TOPIC_OFFSET * (len(vectors) > 1))
        for sense_id, vectors in zip(
            sense_ids, _build_topic_vectors(sense_ids, topic_sums, lexicon, model), strict=True
        )
    }
    return replace(table, topics={**table.topics, **topics})


def _build_topic_vectors(
    sense_ids: Sequence[int], topic_sums: np.ndarray, lexicon: Lexicon, model: WindowModel
) -> Iterator[np.ndarray]:
    """Yield `Topic.vectors` for `sense_ids` and their `topic_sums`.

    The competing senses come from `lexicon`, and `model` encodes their glosses.
    """
    competitors = [list_competitors(sense_id, lexicon) for sense_id in sense_ids]
    distinct_ids = sorted(set(chain.from_iterable(competitors)))
    encoded = encode_glosses(list(map(lexicon.get_sense, distinct_ids)), model).topics
    topic_by_id = dict(zip(distinct_ids, encoded, strict=True))
    for topic, competitor_ids in zip(normalize_rows(topic_sums), competitors, strict=True):
        rows = [topic, *map(topic_by_id.__getitem__, competitor_ids)]
        yield (_TOPIC_WEIGHT * np.array(rows)).astype(np.float16)


def list_competitors(sense_id: int, lexicon: Lexicon) -> list[int]:
    """Return the most frequent other WordNet senses of the lemma of `sense_id` in `lexicon`.

    They are those of its part of speech, or of any if that has none.
    """
    lemma, pos = lexicon.get_lemma_pos(sense_id)
    for selected_pos in (pos, None):
        sense_ids = lexicon.get_lemma_sense_ids(lemma, selected_pos)
        if others := [i for i in sense_ids if i != sense_id and not lexicon.is_glossary_sense(i)]:
            return others[:_MAX_COMPETITOR_COUNT]
    return []


def locate_lemma(
    text: str, sense_id: int, lexicon: Lexicon, location: str
) -> tuple[list[str], tuple[int, ...]]:
    """Return the words of `text`, and the indices of the expression that can have `sense_id`.

    Raises:
        DataError: If `lexicon` finds no such expression. The message begins with `location`.
    """
    words = lexicon.normalize_tokens(tokenize_text(text)).words
    if not (match := find_expression(words, [sense_id], lexicon)):
        lemma = lexicon.get_sense(sense_id).lemma
        raise DataError(f"{location}: the example {text!r} does not contain {lemma!r}.")
    return words, match[0]


def encode_glosses(senses: Sequence[Sense], model: WindowModel) -> EncodedTexts:
    """Encode "lemma: gloss" for each of `senses` with `model`."""

    def join_words(sense: Sense) -> tuple[list[str], tuple[int, ...]]:
        lemma, gloss = tokenize_text(sense.lemma), tokenize_text(sense.gloss.replace("_", " "))
        return [*lemma, ":", *gloss], tuple(range(len(lemma)))

    return encode_texts(map(join_words, senses), model)


def encode_texts(
    texts: Iterable[tuple[list[str], tuple[int, ...]]], model: WindowModel
) -> EncodedTexts:
    """Encode `texts`, each a list of words and the indices of its lemma, with `model`."""
    lemma_embeddings, topics, features = [], [], []
    for batch in batched(texts, _BATCH_SIZE, strict=False):
        passages = [_build_passage(words, tokens) for words, tokens in batch]
        for (_, tokens), passage, embeddings in zip(
            batch, passages, model.encode_passages(passages), strict=True
        ):
            is_lemma = np.array([target.tokens == tokens for target in passage.targets])
            *parts, states = _split_embeddings(embeddings, model)
            rows = np.hstack(parts)
            word_rows = rows if is_lemma.all() else rows[~is_lemma]
            features.append(
                np.concatenate([rows[is_lemma][0], word_rows.mean(0), np.ones(1, np.float32)])
            )
            lemma_embeddings.append(embeddings[is_lemma][0])
            topics.append(normalize_rows(states[~is_lemma].sum(0, keepdims=True))[0])
    return EncodedTexts(np.array(lemma_embeddings), np.array(topics), np.array(features))


def _build_passage(words: list[str], tokens: tuple[int, ...]) -> Passage:
    content = [(i,) for i, word in enumerate(words) if i not in tokens and is_content_word(word)]
    return Passage(
        words, [Target(indices, NO_CANDIDATES) for indices in sorted([tokens, *content])]
    )


def _get_example_terms(embeddings: np.ndarray, model: WindowModel) -> tuple[np.ndarray, np.ndarray]:
    """Return the example vectors and the states in `embeddings`, at unit norm."""
    parts = _split_embeddings(embeddings, model)
    return normalize_rows(parts.example), parts.state


def _split_embeddings(embeddings: np.ndarray, model: WindowModel) -> TargetEmbedding:
    return TargetEmbedding.from_rows(embeddings, model.table.vectors.shape[1])


def _compute_bias(sense: Sense, lexicon: Lexicon, table: SenseTable) -> float:
    """Return a prior slightly above that of the lemma's most frequent WordNet sense."""
    competing_ids = lexicon.inventory.get_sense_ids(get_lookup_form(sense.lemma))
    biases = table.biases[competing_ids.start : competing_ids.stop]
    return float(max(biases, default=0)) + _BIAS_OFFSET
