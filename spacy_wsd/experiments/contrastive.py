"""Train the GRU fit function by contrastive estimation."""

from collections.abc import Sequence
from functools import cache
from random import Random
from typing import NamedTuple

import torch
from spacy.language import Language
from torch import Tensor
from torch.nn.functional import logsigmoid
from tqdm import tqdm

from ..errors import DataError
from ..lexicon.candidates import NO_SENSE
from ..lexicon.lexicon import Lexicon
from ..lexicon.sense import PARTS_OF_SPEECH
from ..models.substitution.gru import GruSubstituteModel
from ..models.substitution.model import list_related_lemmas
from ..targets.types import LabelledPassage
from ..text.tokenization import get_token_texts

# Standley draws one word for each context. A context costs most, so each gets several.
_NEGATIVE_SAMPLE_COUNT = 3
_BATCH_SIZE = 512
_LEARNING_RATE = 0.002


class ContrastiveExamples(NamedTuple):
    """Contexts, each with one positive word and its negative samples."""

    context_ids: Tensor
    words: Tensor
    """For each context, the row of a word that fits, and then those of negative samples."""


def build_text_examples(
    nlp: Language, texts: Sequence[str], substitute_model: GruSubstituteModel
) -> ContrastiveExamples:
    """Pair each content lemma of `texts`, as `nlp` tags them, with others of its POS.

    Raises:
        DataError: If no content word has a vector in `substitute_model`.
    """
    context_ids, lemmas, tags = [], [], []
    for doc in tqdm(nlp.pipe(texts, batch_size=64), "Tagging", len(texts), delay=5):
        pivots = [token for token in doc if token.pos_ in PARTS_OF_SPEECH]
        if pivots:
            context_ids.append(
                substitute_model.build_context_ids(get_token_texts(doc), [[t.i] for t in pivots])
            )
            lemmas += [token.lemma_ for token in pivots]
            tags += [token.pos for token in pivots]
    rows, pos = substitute_model.look_up_words(lemmas), torch.tensor(tags)
    is_known = rows > 0
    if not is_known.any():
        raise DataError("The pipeline tags no content words with vectors in the text.")
    rows, pos = rows[is_known], pos[is_known]
    words = rows[:, None].repeat(1, 1 + _NEGATIVE_SAMPLE_COUNT)
    for tag in pos.unique():
        # Drawing from the pivots themselves is drawing by frequency.
        pool = rows[pos == tag]
        words[pos == tag, 1:] = pool[torch.randint(len(pool), (len(pool), _NEGATIVE_SAMPLE_COUNT))]
    return ContrastiveExamples(torch.cat(context_ids)[is_known], words)


def build_sense_examples(
    passages: Sequence[LabelledPassage], lexicon: Lexicon, substitute_model: GruSubstituteModel
) -> ContrastiveExamples:
    """Pair a substitute of each gold sense of `passages` with those of its competing senses.

    Raises:
        DataError: If no ambiguous word has substitutes in `lexicon` and `substitute_model`.
    """
    random = Random(0)

    @cache
    def get_substitute_ids(sense_id: int) -> set[int]:
        return set(
            substitute_model.look_up_words(
                list_related_lemmas(sense_id, lexicon.inventory)
            ).tolist()
        ) - {0}

    @cache
    def get_sample_pools(sense_id: int) -> list[list[int]]:
        """Return a sense's substitutes, and then those that only a competing sense has."""
        sense_ids = lexicon.get_lemma_sense_ids(*lexicon.get_lemma_pos(sense_id))
        competing_senses = [
            sorted(get_substitute_ids(competing_id) - get_substitute_ids(sense_id))
            for competing_id in sense_ids
        ]
        return [sorted(get_substitute_ids(sense_id)), *filter(None, competing_senses)]

    context_ids, words = [], []
    for passage in passages:
        targets = []
        for target, (sense_id, *_) in zip(passage.targets, passage.gold, strict=True):
            if sense_id == NO_SENSE:
                continue
            positives, *competing_senses = get_sample_pools(sense_id)
            if positives and competing_senses:
                words.append(
                    list(
                        map(
                            random.choice,
                            [
                                positives,
                                *random.choices(competing_senses, k=_NEGATIVE_SAMPLE_COUNT),
                            ],
                        )
                    )
                )
                targets.append(target.tokens)
        if targets:
            context_ids.append(substitute_model.build_context_ids(passage.words, targets))
    if not words:
        raise DataError("The labelled data has no ambiguous words with substitutes.")
    return ContrastiveExamples(torch.cat(context_ids), torch.tensor(words))


def train_contrastively(
    substitute_model: GruSubstituteModel, examples: ContrastiveExamples
) -> None:
    """Train `substitute_model` for one epoch on `examples`."""
    batches = torch.randperm(len(examples.words)).split(_BATCH_SIZE)
    optimizer = torch.optim.Adam(substitute_model.parameters(), _LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, len(batches))
    for batch in tqdm(batches, "Training", delay=5):
        positives, negatives = _compute_logits(substitute_model, examples, batch)
        # The two halves weigh the same, as in Standley's sampling.
        loss = -logsigmoid(positives).mean() - logsigmoid(-negatives).sum() / max(len(negatives), 1)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()


@torch.no_grad()
def compute_accuracy(substitute_model: GruSubstituteModel, examples: ContrastiveExamples) -> float:
    """Return the balanced accuracy of `substitute_model` on `examples`, in percent."""
    batches = torch.arange(len(examples.words)).split(_BATCH_SIZE)
    positives, negatives = map(
        torch.cat,
        zip(*(_compute_logits(substitute_model, examples, b) for b in batches), strict=True),
    )
    return round(50 * float((positives > 0).float().mean() + (negatives < 0).float().mean()), 1)


def _compute_logits(
    substitute_model: GruSubstituteModel, examples: ContrastiveExamples, batch: Tensor
) -> tuple[Tensor, Tensor]:
    words = examples.words[batch]
    contexts = substitute_model.encode_context_ids(examples.context_ids[batch])
    logits = substitute_model.compute_logits(
        contexts[:, None], substitute_model.encode_word_ids(words)
    )
    # A draw can be the word itself, which is not a negative sample.
    return logits[:, 0], logits[:, 1:][words[:, 1:] != words[:, :1]]
