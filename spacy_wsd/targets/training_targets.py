"""Turn a Doc's gold labels into training targets."""

from collections.abc import Iterable

from spacy.tokens import Doc

from ..annotations.labels import (
    DEFINITION_SOURCE,
    EXAMPLE_SOURCE,
    SOURCE_KEY,
    get_complete_tokens,
    get_labels,
)
from ..errors import DataError
from ..lexicon.candidates import NO_SENSE
from ..lexicon.lexicon import Lexicon
from .detection import build_given_target, build_passage
from .types import LabelledPassage, Target


def build_labelled_passages(docs: Iterable[Doc], lexicon: Lexicon) -> list[LabelledPassage]:
    """Return `build_labelled_passage` of each of `docs` that has a labelled target."""
    return [passage for doc in docs if (passage := build_labelled_passage(doc, lexicon)).targets]


def build_labelled_passage(doc: Doc, lexicon: Lexicon) -> LabelledPassage:
    """Return the targets of `doc` whose answer is known, with that answer.

    Raises:
        DataError: If `lexicon` lacks a gold key.
    """
    passage = build_passage(doc, lexicon)
    find_words = passage.text.find_words
    labels = [label._replace(tokens=find_words(label.tokens)) for label in get_labels(doc)]
    answers = {label.tokens: [_get_sense_id(k, lexicon) for k in label.keys] for label in labels}
    label_tokens = {token: set(label.tokens) for label in labels for token in label.tokens}
    complete_tokens = set(find_words(get_complete_tokens(doc)))
    items = []
    for target in passage.targets:
        first, candidate_ids = target.tokens[0], target.candidates.sense_ids
        if gold_ids := [s for s in answers.get(target.tokens, ()) if s in candidate_ids]:
            del answers[target.tokens]
            items.append((target, gold_ids))
        # A part of a labelled multiword is not a negative example.
        elif first in complete_tokens and not label_tokens.get(first, set()) >= set(target.tokens):
            items.append((target, [NO_SENSE]))
    for tokens, sense_ids in answers.items():
        target = _build_benchmark_target(passage.words, tokens, sense_ids[0], lexicon)
        if gold_ids := [s for s in sense_ids if s in target.candidates.sense_ids]:
            items.append((target, gold_ids))
    items.sort(key=lambda item: item[0].tokens)
    source = doc.user_data.get(SOURCE_KEY) or " ".join(passage.words)
    is_dictionary = source.startswith((EXAMPLE_SOURCE, DEFINITION_SOURCE))
    targets, gold = [target for target, _ in items], [gold_ids for _, gold_ids in items]
    return LabelledPassage(passage.words, targets, gold, source, is_dictionary)


def convert_to_given_targets(
    passages: Iterable[LabelledPassage], lexicon: Lexicon, min_candidate_count: int = 2
) -> list[LabelledPassage]:
    """Return `passages` in the benchmarks' setting, where lemma and POS are known.

    Targets with no sense or fewer than `min_candidate_count` candidates are dropped, and so
    are passages that have no other targets.
    """
    results = []
    for passage in passages:
        result = LabelledPassage(passage.words, [], [], passage.source, passage.is_dictionary)
        for (tokens, _), gold_ids in zip(passage.targets, passage.gold, strict=True):
            if gold_ids != [NO_SENSE]:
                target = _build_benchmark_target(passage.words, tokens, gold_ids[0], lexicon)
                if len(target.candidates.sense_ids) >= min_candidate_count:
                    result.targets.append(target)
                    result.gold.append(gold_ids)
        if result.targets:
            results.append(result)
    return results


def _build_benchmark_target(
    words: list[str], tokens: tuple[int, ...], sense_id: int, lexicon: Lexicon
) -> Target:
    return build_given_target(words, tokens, *lexicon.get_lemma_pos(sense_id), lexicon)


def _get_sense_id(key: str, lexicon: Lexicon) -> int:
    if (sense_id := lexicon.find_sense_id(key)) is None:
        raise DataError(
            f"The gold key {key!r} is not in WordNet or a glossary. "
            "`spacy-wsd convert-annotations` counts and removes such keys."
        )
    return sense_id
