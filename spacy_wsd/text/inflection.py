"""Inflect a lemma like another word in a text."""

import re
from collections.abc import Sequence
from functools import cache
from types import ModuleType

from spacy.tokens.underscore import Underscore

from .normalization import get_lookup_form

_BEFORE_PARTICIPLE = frozenset(
    "have has had having 've 'd be am is are was were been being 's 're 'm "
    "get gets got getting a an the".split()
)
_BEFORE_INFINITIVE = frozenset(
    "to will would shall should can could may might must do does did 'll ca wo let please".split()
)
# The words that may occur between an auxiliary and its verb, besides adverbs in -ly.
_ADVERBS = frozenset("not n't never ever just already also always often all still now".split())
_PRONOUNS = frozenset("i you he she it we they".split())
_NOUN_HEAD_PATTERN = re.compile(r"[^ -]+(?=[ -](?:of|in|at|for|on|to|by)[ -]|$)")
_VERB_HEAD_PATTERN = re.compile(r"[^ -]+(?= |$)")


def match_inflection(
    lemma: str, pos: str, original_lemma: str, words: Sequence[str], tokens: Sequence[int]
) -> str:
    """Return `lemma`, of the part of speech `pos`, inflected and capitalized like a span.

    The span is at the indices `tokens` of `words`, and has the lemma `original_lemma`.

    >>> match_inflection("take over", "VERB", "run", "It was run by her".split(), [2])
    'taken over'
    """
    text = " ".join(words[i] for i in tokens)
    form, base = get_lookup_form(text), get_lookup_form(original_lemma)
    if pos == "VERB":
        left_words = [get_lookup_form(word) for word in words[: tokens[0]] if not word.isspace()]
        next_word = get_lookup_form("".join(words[tokens[-1] + 1 :][:1]))
        left_words = [
            word for word in left_words if word not in _ADVERBS and not word.endswith("ly")
        ]
        tag = _infer_verb_tag(form.split()[0], base.split()[0], left_words, next_word)
        lemma = _VERB_HEAD_PATTERN.sub(
            lambda head: _inflect_verb(head[0], tag, left_words), lemma, count=1
        )
    elif form.replace(" ", "").rstrip(".") != base.replace(" ", "").rstrip("."):
        if pos == "NOUN":
            lemma = _NOUN_HEAD_PATTERN.sub(lambda head: _pluralize_noun(head[0]), lemma, count=1)
        else:
            lemma = _inflect_adjective(lemma, is_superlative=form.endswith("st"))
    if text.isupper() and len(text) > 1 and not original_lemma.isupper():
        return lemma.upper()
    return lemma[0].upper() + lemma[1:] if text[0].isupper() and original_lemma.islower() else lemma


def list_inflections(lemma: str, pos: str) -> list[str]:
    """Return `lemma` and its inflections in the part of speech `pos`."""
    inflections = _import_lemminflect().getAllInflections(lemma, pos).values()
    return list(dict.fromkeys([lemma, *(forms[0] for forms in inflections)]))


def _infer_verb_tag(form: str, base: str, left_words: list[str], next_word: str) -> str:
    tags = [
        tag
        for tag in ("VBD", "VBN", "VBG", "VBZ")
        if form in _import_lemminflect().getInflection(base, tag)
    ]
    if not tags and form != base and form not in ("am", "are", "'m", "'re"):
        # A spelling that the library lacks, such as "focussed".
        tags = {"g": ["VBG"], "'": ["VBG"], "s": ["VBZ"]}.get(form[-1], ["VBD", "VBN"])
    previous = left_words[-1] if left_words else ""
    # A question puts its subject after the auxiliary.
    is_question = (
        previous in _PRONOUNS and len(left_words) > 1 and _is_clause_start(left_words[-3:-2])
    )
    auxiliary = left_words[-2] if is_question else previous
    if "VBN" in tags and auxiliary in _BEFORE_PARTICIPLE:
        return "VBN"
    if form == base:
        if auxiliary in _BEFORE_INFINITIVE or not previous.isalnum():
            return "VB"
        # "He cut" must be past, and "they cut" need not be.
        return "VBD" if "VBD" in tags and previous in ("he", "she", "it") else "VBP"
    return "VBN" if "VBN" in tags and next_word == "by" else next(iter(tags), "VBP")


def _is_clause_start(left_words: list[str]) -> bool:
    return all(word.startswith(("wh", "how")) or not word.isalnum() for word in left_words)


def _inflect_verb(verb: str, tag: str, left_words: list[str]) -> str:
    subject = left_words[-1] if left_words else ""
    if verb == "be" and tag == "VBP":
        return "am" if subject == "i" else "are"
    if verb == "be" and tag == "VBD":
        return "were" if subject in ("we", "you", "they") or subject.endswith("s") else "was"
    return verb if tag in ("VB", "VBP") else _import_lemminflect().getInflection(verb, tag)[0]


def _pluralize_noun(noun: str) -> str:
    if noun.isupper():
        return f"{noun}s"
    # Some lemmas, such as "earnings", are plural as they are.
    is_plural = noun not in _import_lemminflect().getLemma(noun, "NOUN") and noun.endswith("s")
    return (
        noun
        if is_plural or noun == "people"
        else _import_lemminflect().getInflection(noun, "NNS")[0]
    )


def _inflect_adjective(word: str, is_superlative: bool) -> str:
    # WordNet lists a few comparatives, such as "larger", as lemmas.
    word = _import_lemminflect().getAllLemmas(word, "ADJ").get("ADJ", [word])[0]
    inflections = (
        _import_lemminflect().getAllInflections(word, "ADJ").get("JJS" if is_superlative else "JJR")
    )
    return inflections[0] if inflections else f"{'most' if is_superlative else 'more'} {word}"


@cache
def _import_lemminflect() -> ModuleType:
    # Its import adds two extensions to Token, and fails if the user has their names.
    extensions = Underscore.token_extensions
    user_extensions = {
        name: extensions.pop(name) for name in ("lemma", "inflect") if name in extensions
    }
    import lemminflect

    extensions.update(user_extensions)
    return lemminflect
