"""A benchmark's instances, and a pipeline's answers for them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.labels import INSTANCES_KEY, SPANS_KEY, get_complete_tokens, get_labels
from ..component import WordSenseDisambiguator
from ..inference.ranking import Query, rank_targets
from ..lexicon.lexicon import Lexicon
from ..loading import get_wsd_component
from ..text.tokenization import get_token_texts

GIVEN_TARGETS, RAW_TEXT = "given targets", "raw text"
_NUMBER_KEY = "wsd_document_number"

type Answers = dict[str, list[str]]
"""Sense keys by instance id."""


class Instance(NamedTuple):
    """A given target, and its gold keys if it has any."""

    id: str
    query: Query
    keys: list[str]


def get_instances(doc: Doc) -> list[Instance]:
    """Return the targets that the benchmark document `doc` gives."""
    keys = defaultdict(list)
    for span in doc.spans.get(SPANS_KEY, ()):
        keys[span.id_].append(span.label_)
    return [
        Instance(
            span.id_, Query(range(span.start, span.end), span.kb_id_, span.label_), keys[span.id_]
        )
        for span in doc.spans.get(INSTANCES_KEY, ())
    ]


def get_gold_instances(doc: Doc, lexicon: Lexicon) -> list[Instance]:
    """Return the instances of `doc` that have keys, or else its gold spans that `lexicon` has."""
    if doc.spans.get(INSTANCES_KEY):
        return [instance for instance in get_instances(doc) if instance.keys]
    return [
        Instance(
            _get_instance_id(doc, label.tokens[0], len(label.tokens)),
            Query(label.tokens, *lexicon.get_lemma_pos(sense_id)),
            label.keys,
        )
        for label in get_labels(doc)
        if (sense_id := lexicon.find_sense_id(label.keys[0])) is not None
    ]


def get_negative_instances(doc: Doc) -> list[Instance]:
    """Return the words of `doc` that are labelled as having no sense. Their gold key is ""."""
    tokens = get_complete_tokens(doc).difference(*(label.tokens for label in get_labels(doc)))
    words = (i for i in sorted(tokens) if any(map(str.isalpha, doc[i].text)))
    return [Instance(_get_instance_id(doc, i, 1), Query([i]), [""]) for i in words]


def number_documents(docs: list[Doc]) -> list[Doc]:
    """Number `docs`, so that the instances made of their gold spans have distinct ids."""
    for number, doc in enumerate(docs, 1):
        doc.user_data[_NUMBER_KEY] = number
    return docs


def _get_instance_id(doc: Doc, token: int, token_count: int) -> str:
    return f"d{doc.user_data.get(_NUMBER_KEY, 0)}.t{token}+{token_count}"


def predict_given_targets(
    wsd: WordSenseDisambiguator, doc: Doc, instances: Sequence[Instance], threshold: float = 0.0
) -> Answers:
    """Return the best key of `wsd` for each of the `instances` of `doc`.

    An instance is left out if it has no candidate with a probability of at least `threshold`.
    """
    text = wsd.lexicon.normalize_tokens(get_token_texts(doc))
    targets = [instance.query.build_target(text, wsd.lexicon) for instance in instances]
    rankings = rank_targets(text.words, targets, wsd.sense_model)
    return {
        instance.id: [wsd.lexicon.keys[ranking[0][0]]]
        for instance, ranking in zip(instances, rankings, strict=True)
        if ranking and ranking[0][1] >= threshold
    }


def predict_all_given_targets(wsd: WordSenseDisambiguator, docs: Iterable[Doc]) -> Answers:
    """Return `predict_given_targets` of `wsd` for the gold instances of all `docs`."""
    answers: Answers = {}
    for doc in docs:
        answers |= predict_given_targets(wsd, doc, get_gold_instances(doc, wsd.lexicon))
    return answers


class Predictions(NamedTuple):
    """The answers of one pipeline in its two settings, or of key files."""

    systems: dict[str, Answers]
    tagged_docs: list[Doc]
    """The pipeline's output for each gold Doc's text. Empty for key files."""


def predict_all(nlp: Language, docs: Sequence[Doc]) -> Predictions:
    """Return the answers of `nlp` for the gold `docs`, with given targets and from raw text.

    From raw text, the answer is the key on an instance's first token, or "" if it has none.
    """
    wsd, raw_answers = get_wsd_component(nlp), {}
    tagged_docs = list(nlp.pipe(doc.text for doc in docs))
    for doc, tagged in zip(docs, tagged_docs, strict=True):
        keys = {token.idx: token._.sense_key for token in tagged}
        for id_, query, _ in [*get_gold_instances(doc, wsd.lexicon), *get_negative_instances(doc)]:
            raw_answers[id_] = [keys.get(doc[query.tokens[0]].idx, "")]
    systems = {GIVEN_TARGETS: predict_all_given_targets(wsd, docs), RAW_TEXT: raw_answers}
    return Predictions(systems, tagged_docs)
