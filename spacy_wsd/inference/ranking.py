"""Rank the senses of targets that the caller specifies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.lang.en.stop_words import STOP_WORDS

from ..lexicon.candidates import NO_SENSE, CandidateSenses, ExpressionType, get_no_sense_type
from ..lexicon.lexicon import Lexicon
from ..lexicon.sense import parse_pos
from ..models.base import SenseModel, WindowModel
from ..models.losses import compute_softmax
from ..models.topics import CONTEXT_SIZE, is_content_word
from ..targets.detection import build_given_target
from ..targets.types import Passage, Target
from ..text.heads import find_head
from ..text.words import NormalizedText


class Query(NamedTuple):
    """A given target: its token indices, and optionally its lemma and part of speech."""

    tokens: Sequence[int]
    lemma: str | None = None
    pos: str | None = None

    def build_target(self, text: NormalizedText, lexicon: Lexicon) -> Target:
        """Return the target among the words of `text`, with its candidates from `lexicon`.

        Raises:
            WsdError: If `pos` is not a part of speech of WordNet.
        """
        pos = parse_pos(self.pos) if self.pos else None
        indices = text.find_words(self.tokens)
        target = build_given_target(text.words, indices, self.lemma, pos, lexicon)
        if (
            len(self.tokens) > 1
            or len(indices) < 2
            or (target.candidates.sense_ids and not self.lemma)
        ):
            return target
        # One token of several words, which stands for its head unless it is the lemma.
        parts = [build_given_target(text.words, [i], None, pos, lexicon) for i in indices]
        if self.lemma:
            sense_ids = set(target.candidates.sense_ids)
            matches = (part.tokens for part in parts if sense_ids & set(part.candidates.sense_ids))
            return build_given_target(text.words, next(matches, indices), self.lemma, pos, lexicon)
        words = [text.words[i] for i in indices]
        pos_tags = [
            "" if part.candidates.sense_ids and word.lower() not in STOP_WORDS else None
            for word, part in zip(words, parts, strict=True)
        ]
        head = find_head(text.token_texts[self.tokens[0]], words, pos_tags)
        return target if head is None else parts[head]


def rank_targets(
    words: list[str], targets: Sequence[Target], sense_model: SenseModel
) -> list[list[tuple[int, float]]]:
    """Return (sense id, probability) pairs, best first, for each of `targets` in `words`."""
    rankings: list[list[tuple[int, float]]] = [[] for _ in targets]
    items = [
        (target, rankings[i]) for i, target in enumerate(targets) if target.candidates.sense_ids
    ]
    if not items:
        return rankings
    items += [(target, []) for target in _list_context_targets(words, targets, sense_model)]
    items.sort(key=lambda item: item[0].tokens)
    passage = Passage(words, [target for target, _ in items])
    probabilities = compute_softmax(sense_model.compute_logits([passage])[0], passage.pairs)
    for (target, ranking), part in zip(
        items, np.split(probabilities, passage.pairs.starts[1:]), strict=True
    ):
        pairs = zip(target.candidates.sense_ids, part.tolist(), strict=True)
        ranking += sorted(pairs, key=lambda pair: -pair[1])
    return rankings


def _list_context_targets(
    words: list[str], targets: Sequence[Target], sense_model: SenseModel
) -> list[Target]:
    """Return the further words whose states the topic terms of `targets` need."""
    topics = sense_model.table.topics if isinstance(sense_model, WindowModel) else {}
    positions = {
        i
        for tokens, candidates in targets
        if not topics.keys().isdisjoint(candidates.sense_ids)
        for i in range(
            max(tokens[0] - CONTEXT_SIZE, 0), min(tokens[0] + CONTEXT_SIZE + 1, len(words))
        )
    }
    positions -= {
        tokens[0] for tokens, candidates in targets if len(tokens) == 1 and candidates.sense_ids
    }
    no_sense = CandidateSenses((NO_SENSE,), (get_no_sense_type(ExpressionType.SINGLE),))
    return [Target((i,), no_sense) for i in positions if is_content_word(words[i])]
