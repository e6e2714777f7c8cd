"""List a system's wrong answers."""

from collections.abc import Iterator, Mapping, Sequence

from spacy.tokens import Doc, Span

from ..lexicon.lexicon import Lexicon
from ..text.tokenization import is_sentence_end
from .instances import Answers, get_gold_instances, get_negative_instances

ERROR_COLUMNS = ("system", "id", "word", "sentence", "gold_key", "gold_gloss", "key", "gloss")
_CONTEXT_SIZE = 40


def list_errors(
    docs: Sequence[Doc], systems: Mapping[str, Answers], lexicon: Lexicon
) -> Iterator[list[str]]:
    """Yield a row of `ERROR_COLUMNS` for each instance of `docs` that one of `systems` misses.

    `lexicon` gives the glosses. An empty key means no sense. A word that is labelled as having
    no sense counts only for the systems that answer it.
    """

    def describe_keys(keys: Sequence[str]) -> list[str]:
        sense_ids = (lexicon.find_sense_id(key) for key in keys)
        return [
            " ".join(keys),
            " | ".join(lexicon.get_sense(i).gloss for i in sense_ids if i is not None),
        ]

    for doc in docs:
        for id_, query, keys in [*get_gold_instances(doc, lexicon), *get_negative_instances(doc)]:
            for name, answers in systems.items():
                answer = answers.get(id_, [])
                if set(answer).isdisjoint(keys) and (answer or keys != [""]):
                    span = doc[query.tokens[0] : query.tokens[-1] + 1]
                    context = [name, id_, span.text, _get_sentence(span)]
                    yield [*context, *describe_keys(keys), *describe_keys(answer)]


def _get_sentence(span: Span) -> str:
    doc, start, end = span.doc, span.start, span.end
    while start > max(span.start - _CONTEXT_SIZE, 0) and not is_sentence_end(doc[start - 1].text):
        start -= 1
    while end < min(span.end + _CONTEXT_SIZE, len(doc)) and not is_sentence_end(doc[end - 1].text):
        end += 1
    return " ".join(doc[start:end].text.split())
