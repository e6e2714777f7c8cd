"""Lexical substitution: find words that can replace an expression in its context."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log1p
from typing import NamedTuple

from spacy.lang.en.stop_words import STOP_WORDS

from ..lexicon.candidates import NO_SENSE, ExpressionType
from ..lexicon.lexicon import PARTICLES, Lexicon
from ..lexicon.relations import HYPERNYM, SEE_ALSO, SIMILAR, VERB_GROUP, get_bundled_relations
from ..models.base import SenseModel
from ..targets.detection import build_given_target
from ..targets.types import Passage, Target
from ..text.inflection import match_inflection
from ..text.morphology import VERB
from ..text.normalization import get_lookup_form
from .decoding import NO_SENSE_THRESHOLDS
from .ranking import rank_targets

# A sense below this fraction of the best candidate's probability is ignored.
_MIN_PROBABILITY_RATIO = 0.05
_RELATIONS = (HYPERNYM, SIMILAR, SEE_ALSO, VERB_GROUP)
_RELATED_SYNSET_WEIGHT = 0.25
_MULTIWORD_WEIGHT = 0.5


class Substitute(NamedTuple):
    """A replacement's lemma, and its `text` when inflected like the original."""

    lemma: str
    text: str


def find_substitutes(
    words: list[str], tokens: Sequence[int], lexicon: Lexicon, sense_model: SenseModel
) -> Iterator[Substitute]:
    """Yield substitutes for the indices `tokens` of `words`, best first.

    They are the synonyms and related lemmas of the senses that `sense_model` finds likely.
    """
    target = build_given_target(words, tokens, None, None, lexicon)
    if len(tokens) == 1 and (candidates := lexicon.analyze_token(words[tokens[0]]).candidates):
        # These include NO_SENSE, so that the preposition "in" does not yield "inch".
        target = Target(target.tokens, candidates)
    (ranking,) = rank_targets(words, [target], sense_model)
    if dict(ranking).get(NO_SENSE, 0) >= NO_SENSE_THRESHOLDS[ExpressionType.SINGLE]:
        return
    scores_by_pos: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    original_lemmas: dict[tuple[str, str], str] = {}
    for sense_id, probability in ranking:
        if probability < _MIN_PROBABILITY_RATIO * ranking[0][1]:
            break
        if sense_id != NO_SENSE and not lexicon.is_glossary_sense(sense_id):
            sense = lexicon.get_sense(sense_id)
            for lemma, weight in _score_related_lemmas(sense_id, lexicon).items():
                scores_by_pos[sense.pos][lemma] += probability * weight
                original_lemmas.setdefault((lemma, sense.pos), sense.lemma)
    ranked = []
    for pos, scores in scores_by_pos.items():
        weights = sense_model.score_substitutes(Passage(words, [target]), list(scores), pos)
        ranked += [
            (-scores[lemma] * weight, lemma, pos)
            for lemma, weight in zip(scores, weights.tolist(), strict=True)
        ]
    seen = {_get_closed_form(" ".join(words[i] for i in tokens))}
    for _, lemma, pos in sorted(ranked):
        text = match_inflection(lemma, pos, original_lemmas[lemma, pos], words, tokens)
        if _get_closed_form(text) not in seen:
            seen.add(_get_closed_form(text))
            yield Substitute(lemma, text)


def _score_related_lemmas(sense_id: int, lexicon: Lexicon) -> dict[str, float]:
    """Weight each related lemma by its relation, and by its tag count with that meaning."""
    relations, inventory = get_bundled_relations(), lexicon.inventory
    synset_id = int(inventory.synset_ids[sense_id])
    original_form = _get_closed_form(inventory.get_lemma(sense_id))
    related_ids = relations.get_related_synsets(synset_id, _RELATIONS)
    weights = dict.fromkeys(related_ids, _RELATED_SYNSET_WEIGHT) | {synset_id: 1.0}
    scores: dict[str, float] = {}
    for related_id, weight in weights.items():
        for member_id in inventory.get_synset_members(related_id):
            lemma = lexicon.get_sense(member_id).lemma
            is_template = not {"one's", "oneself", "someone's"}.isdisjoint(lemma.split())
            if is_template or _get_closed_form(lemma) == original_form:
                continue
            if inventory.pos_ids[member_id] == VERB and _is_compound_verb(lemma, lexicon):
                lemma = lemma.replace(" ", "-")
            # The sense number orders senses whose count is 0.
            count = int(relations.counts[member_id]) + 1 / int(inventory.sense_numbers[member_id])
            is_multiword = " " in get_lookup_form(lemma)
            score = weight * log1p(count) * (_MULTIWORD_WEIGHT if is_multiword else 1)
            scores[lemma] = max(score, scores.get(lemma, 0))
    return scores


def _is_compound_verb(verb: str, lexicon: Lexicon) -> bool:
    """Distinguish "black market", which inflects at its end, from "take place" and "back up"."""
    first, *rest = verb.split()
    if len(rest) != 1 or rest[0] in STOP_WORDS or rest[0] in PARTICLES:
        return False
    sense_ids = lexicon.inventory.get_sense_ids(get_lookup_form(first))
    counts = get_bundled_relations().counts[sense_ids] + 1
    return bool(4 * counts[lexicon.inventory.pos_ids[sense_ids] == VERB].sum() <= counts.sum())


def _get_closed_form(text: str) -> str:
    return get_lookup_form(text).replace(" ", "")
