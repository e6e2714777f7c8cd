"""Split documents into training passages, with rule-based data augmentation.

SemCor has few split verbs, headlines or lower-case texts, which are common in users' input.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

from .detokenization import CorpusToken, Document

# Passages of this many words mostly fit in one window.
_MAX_WORD_COUNT = 100
_SINGLE_SENTENCE_PROBABILITY = 0.45
_SPLIT_PROBABILITY = 0.6
_CASINGS: list[Callable[[str], str]] = [
    str,
    str.lower,
    str.upper,
    lambda text: text[:1].upper() + text[1:],
]
_CASING_WEIGHTS = [91, 3, 2.5, 3.5]
_MOVABLE_VERB_PATTERN = re.compile(r"(\w+) (up|down|off|out|away|back|aside|apart|together)")
_OBJECT_TAGS_PATTERN = re.compile(r"(DT |PRP\$ )(JJ )?(NNS? ){1,2}(?!NN|POS|JJ|CC|WP|WDT)")


def generate_passages(document: Document, random: Random) -> Iterator[list[CorpusToken]]:
    """Yield `document` as single sentences and as runs that fill a window, chosen by `random`."""
    passage: list[CorpusToken] = []
    limit = 0
    for sentence in document.sentences:
        if passage and len(passage) + len(sentence) > limit:
            yield _change_case(passage, random)
            passage = []
        if not passage:
            limit = 0 if random.random() < _SINGLE_SENTENCE_PROBABILITY else _MAX_WORD_COUNT
        passage += split_particles(sentence, random)
    if passage:
        yield _change_case(passage, random)


def split_particles(sentence: list[CorpusToken], random: Random) -> list[CorpusToken]:
    """Rewrite `sentence` at `random`: "turned down the offer" becomes "turned the offer down"."""
    tokens = list(sentence)
    for i in reversed(range(len(tokens))):
        verb = tokens[i]
        parts = _MOVABLE_VERB_PATTERN.fullmatch(verb.text)
        if not (parts and verb.keys and verb.tag.startswith("VB")):
            continue
        following = tokens[i + 1 : i + 7]
        noun_phrase = _OBJECT_TAGS_PATTERN.match("".join(f"{token.tag} " for token in following))
        if noun_phrase and random.random() < _SPLIT_PROBABILITY:
            length = len(noun_phrase[0].split())
            if all(token.text != "of" for token in following[length : length + 1]):
                tokens[i] = replace(verb, text=parts[1])
                tokens.insert(i + 1 + length, replace(verb, text=parts[2], tag="RP"))
    return tokens


def _change_case(passage: list[CorpusToken], random: Random) -> list[CorpusToken]:
    (casing,) = random.choices(_CASINGS, _CASING_WEIGHTS)
    return [replace(token, text=" ".join(map(casing, token.text.split(" ")))) for token in passage]
