"""Compute the probabilities that an adapted model is trained to give."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

import numpy as np

from ...lexicon.candidates import NO_SENSE
from ...lexicon.lexicon import Lexicon
from ...models.base import SenseModel, WindowModel
from ...models.losses import compute_softmax
from ...models.sense_table import SenseTable
from ...targets.types import LabelledPassage, Passage
from .trainer import SoftLabelledPassage

# The rest of a labelled target's probability follows the model, within the gold part of speech.
_GOLD_WEIGHT = 0.3
_EXCLUDED_LOGIT = -1e9


def label_fragments(
    model: SenseModel, passages: Iterable[LabelledPassage], lexicon: Lexicon
) -> Iterator[SoftLabelledPassage]:
    """Yield `passages` with soft labels that correct the part of speech and `NO_SENSE`.

    Among the senses of the gold lemma and part of speech, the labels mostly follow `model`,
    because a fragment often lacks the context that decided its gold sense.
    """
    for passage, logits in model.predict(passages):
        is_allowed: list[bool] = []
        for target, gold in zip(passage.targets, passage.gold, strict=True):
            gold_lemmas = {s != NO_SENSE and lexicon.get_lemma_pos(s) for s in gold}
            is_allowed += [
                (s != NO_SENSE and lexicon.get_lemma_pos(s)) in gold_lemmas
                for s in target.candidates.sense_ids
            ]
        gold_part, model_part = (
            compute_softmax(np.where(mask, logits, _EXCLUDED_LOGIT), passage.pairs)
            for mask in (passage.is_gold, is_allowed)
        )
        yield SoftLabelledPassage(
            passage, _GOLD_WEIGHT * gold_part + (1 - _GOLD_WEIGHT) * model_part
        )


def label_for_replay(
    model: WindowModel, original_table: SenseTable, passages: Sequence[Passage]
) -> Iterator[SoftLabelledPassage]:
    """Yield `passages` with the probabilities of `model`, so that training does not change them.

    P(NO_SENSE) comes from `original_table`, because rescaling the senses' biases shifts it.
    A passage without final punctuation is labelled as if it had a period, because the model has
    learned from dictionary text that such a passage mentions words, as in "I" for the numeral.
    """
    for batch in batched(passages, 256, strict=False):
        sentences = [
            Passage([*p.words, "."], p.targets) if p.words[-1].isalnum() else p for p in batch
        ]
        for passage, embeddings in zip(batch, model.encode_passages(sentences), strict=True):
            pairs, is_sense = passage.pairs, passage.pairs.sense_ids != NO_SENSE
            original = compute_softmax(original_table.compute_logits(embeddings, pairs), pairs)
            logits = np.where(
                is_sense, model.table.compute_logits(embeddings, pairs), _EXCLUDED_LOGIT
            )
            no_sense = original[pairs.starts][pairs.target_indices]
            probabilities = np.where(
                is_sense, (1 - no_sense) * compute_softmax(logits, pairs), no_sense
            )
            yield SoftLabelledPassage(passage, probabilities)
