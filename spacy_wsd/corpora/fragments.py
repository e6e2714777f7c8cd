"""Rewrite labelled sentences as search queries, headlines and chat lines, which SemCor lacks."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby, takewhile
from random import Random
from string import capwords

from ..lexicon.sense_keys import parse_sense_key
from ..text.inflection import match_inflection
from .detokenization import CorpusToken, Document

_NOMINAL_TAGS = ("JJ", "NN", "NNS")
_ARTICLES = ("a", "an", "the")
_MAX_WORD_COUNT = 14
_PHRASE_PROBABILITY = 0.7
_SINGLE_NOUN_PROBABILITY = 0.08
_COMPOUND_PROBABILITY = 0.4
_LOWER_CASE_PROBABILITY = 0.3
_TITLE_CASE_PROBABILITY = 0.6


def generate_fragments(document: Document, random: Random) -> Iterator[list[CorpusToken]]:
    """Yield fragments of the sentences of `document`, sampled by `random`, with their labels."""
    for sentence in document.sentences:
        yield from generate_queries(sentence, random)
        for make_fragment in (make_compound, make_headline, make_chat_line):
            if fragment := make_fragment(sentence, random):
                yield fragment


def generate_queries(sentence: list[CorpusToken], random: Random) -> Iterator[list[CorpusToken]]:
    """Yield a `random` sample of the noun phrases of `sentence`, without their determiners."""
    for is_nominal, group in groupby(sentence, lambda t: t.tag in _NOMINAL_TAGS and bool(t.keys)):
        phrase = list(group)
        probability = _PHRASE_PROBABILITY if len(phrase) > 1 else _SINGLE_NOUN_PROBABILITY
        if is_nominal and phrase[-1].tag != "JJ" and random.random() < probability:
            yield _map_texts(str.lower, phrase)


def make_compound(sentence: list[CorpusToken], random: Random) -> list[CorpusToken] | None:
    """Return a singular and a plural noun of `sentence` as a query, at `random`, or else None."""
    nouns = [[t for t in sentence if t.tag == tag and t.keys] for tag in ("NN", "NNS")]
    if not all(nouns) or random.random() >= _COMPOUND_PROBABILITY:
        return None
    return _map_texts(str.lower, list(map(random.choice, nouns)))


def make_headline(sentence: list[CorpusToken], random: Random) -> list[CorpusToken] | None:
    """Return the first clause of `sentence` in the present tense and without articles.

    It is in title case at `random`. The result is None if the clause has no noun as its subject.
    """
    clause = list(takewhile(lambda token: token.text[0].isalnum(), sentence))[:_MAX_WORD_COUNT]
    index = next((i for i, t in enumerate(clause) if t.tag.startswith("VB") and t.keys), 0)
    if not (index and len(clause) > 2 and clause[index - 1].tag.startswith("NN")):
        return None
    verb, lemma = clause[index], parse_sense_key(clause[index].keys[0]).lemma.replace("_", " ")
    if lemma in ("be", "have") or verb.text.endswith("ing"):
        return None
    if not clause[index - 1].text.endswith("s"):
        lemma = match_inflection(lemma, "VERB", "run", ["it", "runs"], [1])
    clause[index] = replace(verb, text=lemma)
    clause = [token for token in clause if token.text.lower() not in _ARTICLES]
    count = len(clause) if random.random() < _TITLE_CASE_PROBABILITY else 1
    return _map_texts(capwords, clause[:count]) + clause[count:]


def make_chat_line(sentence: list[CorpusToken], random: Random) -> list[CorpusToken] | None:
    """Return a short `sentence` without punctuation, in lower case at `random`, or else None."""
    words = [t for t in sentence if t.text[0].isalnum() or t.text[0] == "'" != t.text[-1]]
    if len(words) > _MAX_WORD_COUNT:
        return None
    return _map_texts(str.lower, words) if random.random() < _LOWER_CASE_PROBABILITY else words


def _map_texts(function: Callable[[str], str], tokens: list[CorpusToken]) -> list[CorpusToken]:
    return [replace(token, text=function(token.text)) for token in tokens]
