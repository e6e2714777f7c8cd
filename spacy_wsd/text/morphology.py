"""The base forms that an English word may be an inflection of."""

from collections.abc import Mapping

NOUN, VERB, ADJ, ADV = range(4)
UNINFLECTED = -1

type BaseForm = tuple[str, int]
"""A lookup form, and the part of speech that it was inflected in or `UNINFLECTED`."""

_SUFFIX_RULES = {
    NOUN: [("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"),
           ("shes", "sh"), ("oes", "o"), ("men", "man"), ("ies", "y")],
    VERB: [("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""), ("ied", "y"),
           ("ing", "e"), ("ing", ""), ("in'", "e"), ("in'", "")],
    ADJ: [("er", ""), ("est", ""), ("er", "e"), ("est", "e"), ("ier", "y"),
          ("iest", "y")],
    ADV: [("er", ""), ("est", ""), ("er", "e"), ("est", "e")],
}  # fmt: skip
_ALL_SUFFIXES = tuple({suffix for rules in _SUFFIX_RULES.values() for suffix, _ in rules})
_DOUBLING_SUFFIXES = [("ed", VERB), ("ing", VERB), ("er", ADJ), ("est", ADJ)]
_POSSESSIVES = ["my", "your", "his", "her", "its", "our", "their"]
_REFLEXIVES = ["myself", "yourself", "himself", "herself", "itself", "ourselves",
               "yourselves", "themselves"]  # fmt: skip
_FIXED_BASES: dict[str, list[BaseForm]] = {
    "'s": [("be", VERB)],
    "'m": [("be", VERB)],
    "'re": [("be", VERB)],
    "'ve": [("have", VERB)],
    "n't": [("not", ADV)],
    # Idioms are listed as "make up one's mind" and "pride oneself".
    **{word: [("one 's", UNINFLECTED)] for word in _POSSESSIVES},
    **{word: [("oneself", UNINFLECTED)] for word in _REFLEXIVES},
}


def guess_base_forms(form: str, irregular_forms: Mapping[str, list[BaseForm]]) -> list[BaseForm]:
    """Return `form` and its possible bases, by rule or from `irregular_forms`. Most are not words.

    >>> ("goose", NOUN) in guess_base_forms("geese", {"geese": [("goose", NOUN)]})
    True
    """
    irregular_bases = irregular_forms.get(form, [])
    bases = [(form, UNINFLECTED), *irregular_bases, *_FIXED_BASES.get(form, ())]
    # WordNet lists "bed" as its own base so that no rule makes it "be".
    blocked_pos_ids = {pos for base, pos in irregular_bases if base == form}
    bases += [(base, pos) for base, pos in _apply_suffix_rules(form) if pos not in blocked_pos_ids]
    if len(form) > 2 and form.endswith(".") and form.count(".") == 1:
        bases.append((form[:-1], UNINFLECTED))
    if " " in form:
        # One token that holds several words, such as "mothers-in-law".
        parts = form.split(" ")
        for i, part in enumerate(parts):
            for base, pos in guess_base_forms(part, irregular_forms)[1:]:
                bases.append((" ".join([*parts[:i], base, *parts[i + 1 :]]), pos))
    return [bases[0], *dict.fromkeys(base for base in bases if base[0] != form)]


def _apply_suffix_rules(form: str) -> list[BaseForm]:
    if not form.endswith(_ALL_SUFFIXES):
        return []
    bases = [
        (form.removesuffix(suffix) + replacement, pos)
        for pos, rules in _SUFFIX_RULES.items()
        for suffix, replacement in rules
        if form.endswith(suffix) and not form.endswith("ss")
    ]
    for suffix, pos in _DOUBLING_SUFFIXES:
        stem = form.removesuffix(suffix)
        if stem != form and len(stem) > 3 and stem[-1] == stem[-2] and stem[-1] not in "lsfz":
            bases.append((stem[:-1], pos))
    return [(base, pos) for base, pos in bases if len(base) > 1]
