"""Write the development sets for genres and senses that SemCor lacks."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..lexicon.lexicon import Lexicon
from . import masc
from .detokenization import Document, build_labelled_doc
from .dictionary import generate_example_docs
from .fragments import generate_fragments
from .labelled_text import build_docs, is_held_out, read_labelled_texts

DOMAINS_DIRECTORY = "domains"


class DomainAssets(NamedTuple):
    """The optional assets. A set is written only if its asset is given."""

    masc: Path | None = None
    glosstag: Path | None = None
    pmb: Path | None = None


def generate_domain_sets(
    nlp: Language,
    lexicon: Lexicon,
    dev_documents: Iterable[Document],
    assets: DomainAssets,
    sample_stride: int,
) -> Iterator[tuple[str, Iterable[Doc]]]:
    """Yield each set's name and its Docs.

    Args:
        nlp: Tokenizes the texts.
        lexicon: Gives WordNet's examples and keys.
        dev_documents: The held-out SemCor documents, which are rewritten as fragments.
        assets: The other corpora.
        sample_stride: Use only every Nth item of each.

    Raises:
        DataError: If one of `assets` is missing or damaged.
    """
    yield "fragments", generate_fragment_docs(nlp, dev_documents)
    synset_ids = range(0, lexicon.inventory.synset_count, sample_stride)
    yield "examples", generate_example_docs(nlp, lexicon, synset_ids, held_out=True)
    texts = {}
    if assets.masc:
        texts["masc"] = masc.read_labelled_paragraphs(assets.masc)
    if assets.glosstag:
        texts["glosses"] = [t for t in read_labelled_texts(assets.glosstag) if is_held_out(t.text)]
    if assets.pmb:
        texts["pmb"] = read_labelled_texts(assets.pmb)
    for name, records in texts.items():
        yield name, build_docs(nlp, records[::sample_stride], lexicon.inventory)


def generate_fragment_docs(nlp: Language, documents: Iterable[Document]) -> Iterator[Doc]:
    """Yield a labelled Doc of `nlp` for each of `generate_fragments` of `documents`."""
    for document in documents:
        for tokens in generate_fragments(document, Random(document.name)):
            yield build_labelled_doc(nlp, tokens, document.name)[0]
