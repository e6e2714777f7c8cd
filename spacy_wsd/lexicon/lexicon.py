"""Map spellings to candidate senses: WordNet's, overlaid with a glossary's."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from spacy.lang.en.stop_words import STOP_WORDS

from ..storage.model_format import INVENTORY_FILE, Files
from ..text.morphology import ADV, UNINFLECTED, VERB, BaseForm, guess_base_forms
from ..text.normalization import MAX_WORD_LENGTH, get_lookup_form, normalize_unicode
from ..text.tokenization import tokenize_text
from ..text.words import WordNormalizer
from .candidates import (
    NO_SENSE,
    CandidateSenses,
    ExpressionType,
    get_candidate_type,
    get_no_sense_type,
)
from .inventory import Inventory, list_prefixes
from .sense import PARTS_OF_SPEECH, Sense

PARTICLES = frozenset(
    "about across along apart around aside away back behind down forward in off on "
    "out over round through together under up".split()
)
_PARTICLE_SUFFIXES = [f" {particle}" for particle in PARTICLES]
_CACHE_SIZE = 50_000
_GLOSSARY_FILE = "glossary.json"


class TokenAnalysis(NamedTuple):
    """The lexical analysis of one token's text."""

    form: str
    bases: tuple[BaseForm, ...]
    candidates: CandidateSenses | None
    multiword_prefixes: tuple[BaseForm, ...]
    """The bases that a multiword begins with."""
    phrasal_verbs: tuple[BaseForm, ...]
    """The bases that form a verb with some particle."""
    is_upper: bool


@dataclass(frozen=True)
class Edits:
    """What a lexicon records of a user's changes, besides the glossary's senses."""

    replaced_forms: frozenset[str] = frozenset()
    """The lookup forms whose WordNet senses are hidden."""
    file_ids: Mapping[str, str] = field(default_factory=dict)
    """By key, a digest of the path of the glossary file that the sense comes from."""
    corrections: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By key, the sentences of `add_examples`."""


class Lexicon:
    """An immutable view of an inventory and a glossary, whose sense ids follow WordNet's.

    Attributes:
        keys: The key of each sense id.
        glossary_senses: The glossary's senses by key.
        has_form: Returns whether a lookup form has senses.
        is_term: For each sense id, whether it is a glossary's and not a stop word like "will".
        analyze_token: Returns the `TokenAnalysis` of a token's text. Cached.
        normalize_tokens: Returns the `NormalizedText` of a list of token texts.
        get_candidates: Returns the `CandidateSenses`, or None, of base forms, an expression
            type, and whether the text is in upper case. Cached.
    """

    def __init__(
        self,
        inventory: Inventory,
        glossary: Sequence[Sense] = (),
        edits: Edits | None = None,
    ) -> None:
        """Overlay `inventory` with `glossary` and `edits`."""
        self.inventory = inventory
        self.glossary = glossary
        self.keys = inventory.keys + [sense.key for sense in glossary]
        self.edits = edits or Edits()
        self.glossary_senses = {sense.key: sense for sense in glossary}
        self._glossary_ids_by_key = {s.key: i for i, s in enumerate(glossary, len(inventory))}
        self._glossary_ids: dict[str, list[int]] = {}
        # The (form, sense id) pairs that also match text which is not in upper case.
        self._caseless_matches: set[tuple[str, int]] = set()
        for sense_id, sense in enumerate(glossary, len(inventory)):
            for form in _get_sense_forms(sense):
                self._glossary_ids.setdefault(form, []).append(sense_id)
            for spelling in (sense.lemma, *sense.synonyms):
                if not spelling.isupper():
                    self._caseless_matches.update(
                        (form, sense_id) for form in _get_lemma_forms(spelling)
                    )
        # Indexing bytes is much faster than indexing an array.
        glossary_pos_ids = bytes(PARTS_OF_SPEECH.index(sense.pos) for sense in glossary)
        self._pos_ids = bytes(inventory.pos_ids) + glossary_pos_ids
        glossary_capitals = bytes(not sense.lemma.islower() for sense in glossary)
        self._is_capitalized = bytes(inventory.is_capitalized) + glossary_capitals
        prefixes = {prefix for form in self._glossary_ids for prefix in list_prefixes(form)}
        self.multiword_prefixes = inventory.multiword_prefixes | prefixes
        # A dict's bound method, because it is called several times per token.
        forms = inventory.form_ids | self._glossary_ids if glossary else inventory.form_ids
        self.has_form = forms.__contains__
        self.is_term = np.zeros(len(self.keys), bool)
        self.is_term[len(inventory) :] = [sense.lemma not in STOP_WORDS for sense in glossary]
        self.analyze_token = lru_cache(_CACHE_SIZE)(self._analyze_token)
        self.normalize_tokens = WordNormalizer(
            lambda text: bool(self.analyze_token(text).candidates)
        )
        self.get_candidates = lru_cache(_CACHE_SIZE)(self._get_candidates)

    @classmethod
    def from_files(cls, files: Files) -> Self:
        """Return the lexicon in a saved model's `files`."""
        saved = json.loads(files[_GLOSSARY_FILE]) if _GLOSSARY_FILE in files else {}
        glossary = list(map(Sense.from_dict, saved.get("senses", ())))
        edits = Edits(
            frozenset(saved.get("replaced", ())),
            saved.get("files", {}),
            saved.get("corrections", {}),
        )
        return cls(Inventory.from_bytes(files[INVENTORY_FILE]), glossary, edits)

    def to_files(self) -> Files:
        """Return the files that `from_files` reads."""
        files = {INVENTORY_FILE: self.inventory.data}
        if self.glossary or self.edits.corrections:
            saved = {
                "senses": list(map(asdict, self.glossary)),
                "replaced": sorted(self.edits.replaced_forms),
                "files": self.edits.file_ids,
                "corrections": self.edits.corrections,
            }
            files[_GLOSSARY_FILE] = json.dumps(saved).encode()
        return files

    def append_senses(
        self, senses: Sequence[Sense], replace_wordnet: bool, file_id: str | None
    ) -> Lexicon:
        """Return a new lexicon with `senses` too, which come from the file `file_id` if any.

        `replace_wordnet` hides WordNet's senses of their lemmas and aliases.
        """
        forms = [form for sense in senses if replace_wordnet for form in _get_sense_forms(sense)]
        file_ids = {**self.edits.file_ids, **{sense.key: file_id for sense in senses if file_id}}
        edits = Edits(self.edits.replaced_forms.union(forms), file_ids, self.edits.corrections)
        return Lexicon(self.inventory, [*self.glossary, *senses], edits)

    def remove_senses(self, keys: Collection[str]) -> Lexicon:
        """Return a new lexicon without the glossary senses `keys`."""
        glossary = [sense for sense in self.glossary if sense.key not in keys]
        edits = Edits(
            self.edits.replaced_forms.intersection(
                chain.from_iterable(map(_get_sense_forms, glossary))
            ),
            {key: id_ for key, id_ in self.edits.file_ids.items() if key not in keys},
            {key: texts for key, texts in self.edits.corrections.items() if key not in keys},
        )
        return Lexicon(self.inventory, glossary, edits)

    def record_correction(self, key: str, sentences: Sequence[str]) -> Lexicon:
        """Return a new lexicon that records `sentences` as the corrections of `key`."""
        lexicon = copy(self)
        lexicon.edits = replace(self.edits, corrections={**self.edits.corrections, key: sentences})
        return lexicon

    def find_sense_id(self, key: str) -> int | None:
        """Return the id of the WordNet or glossary `key`, or None if it is unknown."""
        return self._glossary_ids_by_key.get(key) or self.inventory.find_sense_id(key)

    def is_glossary_sense(self, sense_id: int) -> bool:
        """Return whether `sense_id` belongs to the glossary."""
        return sense_id >= len(self.inventory)

    def get_sense(self, sense_id: int) -> Sense:
        """Return the description of `sense_id`."""
        if self.is_glossary_sense(sense_id):
            return self.glossary[sense_id - len(self.inventory)]
        return Sense.from_inventory(self.inventory, sense_id)

    def get_lemma_pos(self, sense_id: int) -> tuple[str, str]:
        """Return the lemma and part of speech of `sense_id`, without loading the glosses."""
        pos = PARTS_OF_SPEECH[self._pos_ids[sense_id]]
        if self.is_glossary_sense(sense_id):
            return self.get_sense(sense_id).lemma, pos
        return self.inventory.get_lemma(sense_id), pos

    def get_lemma_sense_ids(self, lemma: str | None, pos: str | None) -> tuple[int, ...]:
        """Return the senses of `lemma` in `pos`, or in all if that is None, in WordNet's order."""
        return self.get_constrained_candidates("", lemma, pos, ExpressionType.SINGLE).sense_ids

    def get_constrained_candidates(
        self, text: str, lemma: str | None, pos: str | None, expression_type: ExpressionType
    ) -> CandidateSenses:
        """Return the candidates of a given target, without `NO_SENSE`.

        Args:
            text: The target's text.
            lemma: Its lemma, or None to use all base forms of `text`.
            pos: Its part of speech, or None to allow all.
            expression_type: The arrangement of its tokens.
        """
        analysis = self.analyze_token(text)
        bases = analysis.bases if lemma is None else ((get_lookup_form(lemma), UNINFLECTED),)
        base_by_sense = self._match_senses(bases, is_upper=True)
        sense_ids = [s for s in base_by_sense if pos in (None, PARTS_OF_SPEECH[self._pos_ids[s]])]
        if lemma is not None:
            # "make-up" and "make_up" share a lookup form, and `lemma` selects one of them.
            spelling = lemma.lower().replace(" ", "_")
            sense_ids = [
                s
                for s in sense_ids
                if self.is_glossary_sense(s) or self.inventory.get_lemma(s) == spelling
            ] or sense_ids
        types = [
            self._get_type(s, expression_type, base_by_sense[s][0] != analysis.form)
            for s in sense_ids
        ]
        return CandidateSenses(tuple(sense_ids), tuple(types))

    def _analyze_token(self, text: str) -> TokenAnalysis:
        text = text[:MAX_WORD_LENGTH]
        form = get_lookup_form(text)
        bases = tuple(guess_base_forms(form, self.inventory.irregular_forms))
        if " " in form and not any(self.has_form(base) for base, _ in bases):
            # "co-operate" and "over-all" are listed without their hyphens.
            closed_form = form.replace(" ", "") if "-" in normalize_unicode(text) else form
            bases += tuple(guess_base_forms(closed_form, self.inventory.irregular_forms))
        # The plural of an acronym ends in a lower-case "s".
        is_upper = not any(map(str.islower, text.removesuffix("s") if len(text) > 2 else text))
        prefixes = tuple(base for base in bases if base[0] in self.multiword_prefixes)
        phrasal_verbs = tuple(
            (base, pos_id)
            for base, pos_id in prefixes
            if pos_id in (UNINFLECTED, VERB)
            and any(map(self.has_form, map(base.__add__, _PARTICLE_SUFFIXES)))
        )
        expression_type = ExpressionType.MULTIWORD if " " in form else ExpressionType.SINGLE
        candidates = self._get_candidates(bases, expression_type, is_upper)
        return TokenAnalysis(form, bases, candidates, prefixes, phrasal_verbs, is_upper)

    def _get_candidates(
        self, bases: tuple[BaseForm, ...], expression_type: ExpressionType, is_upper: bool
    ) -> CandidateSenses | None:
        base_by_sense = self._match_senses(bases, is_upper)
        is_split = expression_type == ExpressionType.SPLIT
        sense_ids = [s for s in base_by_sense if not is_split or self._pos_ids[s] == VERB]
        if not sense_ids:
            return None
        # SemCor tags few inflected adverbs, because WordNet lists the common comparatives as
        # lemmas. One that it does not list, such as "louder", gets the type of a listed one.
        is_listed_adverb = any(
            self._pos_ids[s] == ADV and base_by_sense[s][1] == UNINFLECTED for s in sense_ids
        )
        uninflected = (UNINFLECTED,) if is_listed_adverb else (UNINFLECTED, ADV)
        types = [
            self._get_type(s, expression_type, base_by_sense[s][1] not in uninflected)
            for s in sense_ids
        ]
        return CandidateSenses((NO_SENSE, *sense_ids), (get_no_sense_type(expression_type), *types))

    def _match_senses(self, bases: Iterable[BaseForm], is_upper: bool) -> dict[int, BaseForm]:
        """Return the senses of `bases`, each with the first base form that has it."""
        base_by_sense: dict[int, BaseForm] = {}
        replaced_pos_ids = set()
        for base in bases:
            form, pos_id = base
            if not self.has_form(form):
                continue
            glossary_ids = [
                s
                for s in self._glossary_ids.get(form, ())
                if is_upper or (form, s) in self._caseless_matches
            ]
            is_replaced = bool(glossary_ids) and form in self.edits.replaced_forms
            wordnet_ids = () if is_replaced else self.inventory.get_sense_ids(form)
            for sense_id in [*wordnet_ids, *glossary_ids]:
                if pos_id in (UNINFLECTED, self._pos_ids[sense_id]):
                    base_by_sense.setdefault(sense_id, base)
                    if is_replaced:
                        replaced_pos_ids.add(pos_id)
        if not replaced_pos_ids:
            return base_by_sense
        # A replaced lemma also hides the token's other lemmas, as "arm" does "arms". If it
        # matched as an inflection, other parts of speech remain: "left" may not be "leave".
        return {
            sense_id: base
            for sense_id, base in base_by_sense.items()
            if self.is_glossary_sense(sense_id)
            or replaced_pos_ids.isdisjoint((UNINFLECTED, self._pos_ids[sense_id]))
        }

    def _get_type(self, sense_id: int, expression_type: ExpressionType, is_inflected: bool) -> int:
        return get_candidate_type(
            expression_type, self._pos_ids[sense_id], is_inflected, self._is_capitalized[sense_id]
        )


def _get_sense_forms(sense: Sense) -> frozenset[str]:
    return _get_lemma_forms(sense.lemma).union(*map(_get_lemma_forms, sense.synonyms))


@lru_cache(_CACHE_SIZE)
def _get_lemma_forms(lemma: str) -> frozenset[str]:
    """Return the lookup forms of `lemma` as one token and as tokenizers split it: "5G", "C#"."""
    form = get_lookup_form(lemma)
    if form.replace(" ", "").isalpha():
        return frozenset({form})
    spellings = [lemma, " ".join(tokenize_text(lemma))]
    spellings += [re.sub(r"([^\w .'’-])", r" \1 ", spelling) for spelling in spellings]
    return frozenset(map(get_lookup_form, spellings))
