"""Write the inventory and the DocBins that training and evaluation read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ..annotations.labels import SOURCE_KEY
from ..errors import DataError
from ..lexicon.lexicon import Lexicon
from ..lexicon.relations import RELATIONS_FILE
from ..storage.model_format import INVENTORY_FILE
from . import raganato
from .augmentation import generate_passages
from .compile import compile_inventory, compile_relations
from .detokenization import Document, build_labelled_doc
from .docbins import write_docs
from .domain_sets import (
    DOMAINS_DIRECTORY,
    DomainAssets,
    generate_domain_sets,
    generate_fragment_docs,
)
from .semcor import read_semcor
from .wordnet import read_wordnet

COUNTS_FILE = "semcor-counts.json"
# Every so many fully tagged documents, which SemCor orders by genre, one is held out.
_DEV_STRIDE = 20


def convert_corpora(
    wordnet: Path,
    semcor: Path,
    benchmark: Path,
    output_directory: Path,
    domain_assets: DomainAssets,
    sample_stride: int = 1,
) -> Counter[str]:
    """Write the inventory and the DocBins to `output_directory`, and return SemCor's tag counts.

    `wordnet`, `semcor`, `benchmark` and `domain_assets` are the assets. Every `sample_stride`th
    document is used.

    Raises:
        DataError: If an asset is missing or damaged.
    """
    nlp = spacy.blank("en")
    test_files = raganato.ASSET.read_files(benchmark)
    database = read_wordnet(wordnet)
    inventory = compile_inventory(database)
    corpus = read_semcor(semcor, inventory)
    output_directory.mkdir(parents=True, exist_ok=True)
    (output_directory / INVENTORY_FILE).write_bytes(inventory.data)
    (output_directory / RELATIONS_FILE).write_bytes(compile_relations(database, inventory))

    counts = Counter(
        key
        for document in corpus.full + corpus.verbs_only
        for _, keys in {(item.id, tuple(item.keys)) for item in document.tokens}
        for key in keys
    )
    srsly.write_json(output_directory / COUNTS_FILE, dict(sorted(counts.items())))

    held_out = corpus.full[_DEV_STRIDE // 2 :: _DEV_STRIDE]
    names = {document.name for document in held_out}
    train = [d for d in corpus.full + corpus.verbs_only if d.name not in names]
    keys = raganato.read_keys(test_files["ALL.gold.key.txt"].decode().splitlines(), benchmark)
    tests = raganato.read_documents(nlp, test_files["ALL.data.xml"], benchmark, keys)
    domain_sets = generate_domain_sets(
        nlp, Lexicon(inventory), held_out[::sample_stride], domain_assets, sample_stride
    )
    for name, docs in {
        "train": _build_training_docs(nlp, train[::sample_stride]),
        "dev/semcor": (
            build_labelled_doc(nlp, d.tokens, d.name)[0] for d in held_out[::sample_stride]
        ),
        "dev/SE07": (d for d in tests if d.user_data[SOURCE_KEY].startswith("semeval2007")),
        "test/ALL": tests[::sample_stride],
        # Only the fully tagged documents label nouns.
        "fragments": generate_fragment_docs(
            nlp, [d for d in corpus.full if d.name not in names][::sample_stride]
        ),
        **{f"{DOMAINS_DIRECTORY}/{name}": docs for name, docs in domain_sets},
    }.items():
        write_docs(tqdm(docs, desc=name, unit=" docs"), output_directory / f"{name}.spacy")
    return corpus.tags


def read_counts(path: Path) -> dict[str, int]:
    """Return SemCor's tag count for each sense key, from the file `path`.

    Raises:
        DataError: If `path` is not a `COUNTS_FILE`.
    """
    try:
        return {key: int(count) for key, count in srsly.read_json(path).items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise DataError(
            f"{path}: is not the {COUNTS_FILE} that `spacy-wsd convert` writes."
        ) from error


def _build_training_docs(nlp: Language, documents: Sequence[Document]) -> Iterator[Doc]:
    for document in documents:
        for items in generate_passages(document, Random(document.name)):
            if any(item.keys for item in items):
                yield build_labelled_doc(nlp, items, document.name)[0]
