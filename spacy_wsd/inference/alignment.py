"""Map decoded expressions from normalized words back to a Doc's tokens."""

from collections.abc import Sequence
from dataclasses import asdict

from ..annotations.token_data import Expression
from ..lexicon.lexicon import Lexicon
from ..lexicon.sense_keys import parse_sense_key
from ..text.heads import find_head
from ..text.words import NormalizedText


def align_expressions(
    expressions: Sequence[Expression], text: NormalizedText, lexicon: Lexicon
) -> list[Expression]:
    """Return `expressions`, whose indices are words of `text`, with token indices instead.

    A token of several words takes the sense of its head. Candidates from the glossary of
    `lexicon` gain their fields, so that the Doc describes them wherever it is opened.
    """
    _, words, starts, ends = text
    expression_by_word = {i: expression for expression in expressions for i in expression.tokens}
    head_by_token: dict[int, Expression | None] = {}

    def is_assigned(token: int, expression: Expression) -> bool:
        if token not in head_by_token:
            indices = text.find_words([token])
            members = list(map(expression_by_word.get, indices))
            pos_tags = [member and parse_sense_key(member.key).pos for member in members]
            head = find_head(text.token_texts[token], [words[i] for i in indices], pos_tags)
            head_by_token[token] = (
                expression if not indices else None if head is None else members[head]
            )
        return head_by_token[token] is expression

    aligned = []
    for expression in expressions:
        word_indices, key, score, candidates = expression
        i = word_indices[0]
        start = starts[i]
        is_whole_token = ends[i] == start + 1 and text.token_texts[start] == words[i]
        if is_whole_token and len(word_indices) == 1:
            tokens = [start]
        else:
            tokens = [t for t in text.find_tokens(word_indices) if is_assigned(t, expression)]
        if lexicon.glossary:
            senses = lexicon.glossary_senses
            candidates = [
                (k, p, asdict(senses[k])) if k in senses else (k, p) for k, p in candidates
            ]
        if tokens:
            aligned.append(Expression(tokens, key, score, candidates))
    return aligned
