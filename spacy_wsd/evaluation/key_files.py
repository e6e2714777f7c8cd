"""Read and write answers in the key file format of Raganato et al."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..corpora import raganato
from ..errors import DataError
from ..lexicon.sense_keys import parse_sense_key
from ..loading import get_wsd_component
from ..storage.text_files import read_lines
from ..text.normalization import get_lookup_form
from .instances import Answers, get_instances, predict_given_targets


def read_key_files(paths: Sequence[Path], docs: Sequence[Doc]) -> dict[str, Answers]:
    """Return the answers in each of `paths` for the instances of `docs`, by file name.

    A key file for ALL also answers each test set in it, whose ids lack ALL's prefix.

    Raises:
        DataError: If a file is malformed, or answers no instance.
    """
    lemmas = {
        i.id: get_lookup_form(i.query.lemma or "") for doc in docs for i in get_instances(doc)
    }

    def count_matching_lemmas(answers: Answers) -> int:
        return sum(
            get_lookup_form(parse_sense_key(k[0]).lemma) == lemmas[i] for i, k in answers.items()
        )

    systems = {}
    for path in paths:
        keys = raganato.read_keys(read_lines(path), path)
        # The test sets reuse each other's ids, so the lemmas decide which one `docs` is.
        subsets = [
            {id_: keys[prefix + id_] for id_ in lemmas if prefix + id_ in keys}
            for prefix in ["", *(f"{name}." for name in raganato.TEST_SETS.values())]
        ]
        if not any(subsets):
            raise DataError(f"{path}: answers no instance of the data. Check the ids.")
        name = str(path) if path.name in systems else path.name
        systems[name] = max(filter(None, subsets), key=count_matching_lemmas)
    return systems


def generate_key_lines(nlp: Language, paths: Iterable[Path]) -> Iterator[bytes]:
    """Yield an `id key` line with the answer of `nlp` for each instance in the XML files `paths`.

    An instance below the component's threshold is left out. One without candidates is also
    reported on standard error.

    Raises:
        DataError: If a file is missing or malformed.
    """
    wsd = get_wsd_component(nlp)
    for path in paths:
        for doc in raganato.read_file(nlp, path, with_gold=False):
            instances = get_instances(doc)
            answers = predict_given_targets(wsd, doc, instances, wsd.cfg["threshold"])
            for id_, (_, lemma, pos), _ in instances:
                if id_ in answers:
                    yield f"{id_} {answers[id_][0]}\n".encode()
                elif not wsd.lexicon.get_lemma_sense_ids(lemma, pos):
                    message = f"{path}: no answer for {id_}, as WordNet has no {pos} {lemma!r}."
                    print(message, file=sys.stderr)
