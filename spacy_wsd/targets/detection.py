"""Find the expressions of a Doc that may have a sense.

Only the tokens' texts are read, not their tags, sentences or spacing, so the result is the
same in every pipeline.
"""

from collections.abc import Collection, Iterator, Sequence

from spacy.tokens import Doc

from ..lexicon.candidates import NO_CANDIDATES, CandidateSenses, ExpressionType
from ..lexicon.lexicon import PARTICLES, Lexicon, TokenAnalysis
from ..text.morphology import UNINFLECTED, BaseForm
from ..text.tokenization import get_token_texts, is_paragraph_break, is_sentence_end
from .types import DocPassage, Target, get_expression_type

# The most tokens between a verb and its particle, as in "turn the whole offer down".
MAX_GAP = 5
# At the start of a sentence these are the article and the pronoun, not a vitamin or a numeral.
_LETTER_WORDS = ("a", "i")
_CLAUSE_BOUNDARIES = frozenset('.,;:!?()[]"') | {"--", "..."}


def build_passage(doc: Doc, lexicon: Lexicon) -> DocPassage:
    """Return the words of `doc`, with the targets that `lexicon` has candidates for."""
    text = lexicon.normalize_tokens(get_token_texts(doc))
    return DocPassage(text.words, find_targets(text.words, lexicon), text)


def find_targets(words: Sequence[str], lexicon: Lexicon) -> list[Target]:
    """Return the single words, multiwords and split verbs in `words`, sorted by first token."""
    analyses = list(map(lexicon.analyze_token, words))
    targets = []
    for i, analysis in enumerate(analyses):
        if analysis.candidates and not (
            analysis.form in _LETTER_WORDS and _starts_sentence(i, words)
        ):
            targets.append(Target((i,), analysis.candidates))
        if analysis.multiword_prefixes or (
            analysis.form.isalpha() and words[i + 1 : i + 2] == ["-"]
        ):
            targets.extend(_find_multiwords(i, words, analyses, lexicon))
        if analysis.phrasal_verbs:
            targets.extend(_find_split_verbs(i, words, analyses, lexicon))
    return targets


def _starts_sentence(index: int, words: Sequence[str]) -> bool:
    """Return whether the word at `index` opens a sentence. A word must follow it."""
    is_first = index == 0 or is_sentence_end(words[index - 1])
    return is_first and index + 1 < len(words) and any(map(str.isalpha, words[index + 1]))


def find_expression(
    words: Sequence[str], sense_ids: Collection[int], lexicon: Lexicon
) -> tuple[tuple[int, ...], int] | None:
    """Find the longest expression in `words` that can have one of `sense_ids`.

    Returns:
        Its token indices and that sense id, or None if there is no such expression.
    """
    matches = [
        (target.tokens, sense_id)
        for target in find_targets(words, lexicon)
        for sense_id in target.candidates.sense_ids
        if sense_id in sense_ids
    ]
    return max(matches, key=lambda match: len(match[0]), default=None)


def build_given_target(
    words: Sequence[str],
    tokens: Sequence[int],
    lemma: str | None,
    pos: str | None,
    lexicon: Lexicon,
) -> Target:
    """Return the target at the indices `tokens` of `words`, which is known to have a sense.

    `lemma` and `pos` restrict its candidates unless they are None.
    """
    if not tokens:
        return Target((), NO_CANDIDATES)
    text = " ".join(words[i] for i in tokens)
    expression_type = get_expression_type(tokens)
    if expression_type == ExpressionType.SINGLE and " " in lexicon.analyze_token(text).form:
        expression_type = ExpressionType.MULTIWORD
    candidates = lexicon.get_constrained_candidates(text, lemma, pos, expression_type)
    return Target(tuple(tokens), candidates)


def _find_multiwords(
    start: int, words: Sequence[str], analyses: list[TokenAnalysis], lexicon: Lexicon
) -> Iterator[Target]:
    prefixes: Sequence[BaseForm] = analyses[start].multiword_prefixes
    hyphenated_prefix = analyses[start].form if words[start + 1 : start + 2] == ["-"] else None
    for end in range(start + 1, len(analyses)):
        analysis = analyses[end]
        if not analysis.form:
            # A hyphen or line break may join the parts. A run of them does not.
            if is_paragraph_break(words[end]) or not (
                analyses[end - 1].form or analyses[end - 2].form
            ):
                return
            continue
        extensions = [
            (form, max(prefix_pos_id, pos_id))
            for prefix, prefix_pos_id in prefixes
            for base, pos_id in analysis.bases
            if lexicon.has_form(form := f"{prefix} {base}") or form in lexicon.multiword_prefixes
            if UNINFLECTED in (prefix_pos_id, pos_id)
        ]
        if not (extensions or hyphenated_prefix):
            return
        bases = tuple(base for base in extensions if lexicon.has_form(base[0]))
        is_upper = analyses[start].is_upper and analysis.is_upper
        if hyphenated_prefix:
            candidates = _get_hyphenated_candidates(
                hyphenated_prefix, analysis, bases, is_upper, lexicon
            )
        else:
            candidates = (
                lexicon.get_candidates(bases, ExpressionType.MULTIWORD, is_upper) if bases else None
            )
        hyphenated_prefix = None
        if candidates:
            yield Target(tuple(range(start, end + 1)), candidates)
        prefixes = [base for base in extensions if base[0] in lexicon.multiword_prefixes]
        if not prefixes:
            return


def _get_hyphenated_candidates(
    prefix: str,
    suffix: TokenAnalysis,
    bases: tuple[BaseForm, ...],
    is_upper: bool,
    lexicon: Lexicon,
) -> CandidateSenses | None:
    """Return the senses of "prefix-suffix", whose open spellings in WordNet are `bases`."""
    closed_bases = tuple((prefix + base, pos_id) for base, pos_id in suffix.bases)
    is_particle = any(base in PARTICLES for base, _ in suffix.bases)
    # WordNet lists "co-operate" and "take-off" without a hyphen. A phrasal verb never has one.
    if not bases or (is_particle and any(lexicon.has_form(base) for base, _ in closed_bases)):
        sense_ids = [i for base, _ in bases for i in lexicon.get_lemma_sense_ids(base, None)]
        is_verb = all(lexicon.get_lemma_pos(i)[1] == "VERB" for i in sense_ids)
        bases = closed_bases if is_verb else bases + closed_bases
    return lexicon.get_candidates(bases, ExpressionType.MULTIWORD, is_upper)


def _find_split_verbs(
    start: int, words: Sequence[str], analyses: list[TokenAnalysis], lexicon: Lexicon
) -> Iterator[Target]:
    gap = 0
    for end in range(start + 1, min(start + 2 * MAX_GAP + 3, len(analyses))):
        form = analyses[end].form
        if not form:
            if is_paragraph_break(words[end]):
                return
            continue
        if form in _CLAUSE_BOUNDARIES or gap > MAX_GAP:
            return
        if gap and form in PARTICLES:
            bases = tuple((f"{verb} {form}", pos) for verb, pos in analyses[start].phrasal_verbs)
            if candidates := lexicon.get_candidates(bases, ExpressionType.SPLIT, False):
                yield Target((start, end), candidates)
        gap += 1
