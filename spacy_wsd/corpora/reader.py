"""The examples that `spacy train` reads."""

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from tqdm import tqdm

from ..annotations.labels import SPANS_KEY
from ..corpora.dictionary import generate_dictionary_docs
from ..corpora.docbins import read_docs
from ..errors import DataError
from ..lexicon.inventory import Inventory
from ..lexicon.lexicon import Lexicon


class CorpusReader:
    """Reads the DocBins at `path`, then generates the dictionary Docs of `inventory_path`.

    Generating those is faster than loading them, because a DocBin is slow with many small Docs.
    """

    def __init__(self, path: Path, inventory_path: Path | None, sample_stride: int) -> None:
        self.path = path
        self.inventory_path = inventory_path
        self.sample_stride = sample_stride

    def __call__(self, nlp: Language) -> Iterator[Example]:
        """Yield the examples, with the vocabulary of `nlp`.

        Raises:
            DataError: If `path` is missing, damaged or has no gold senses.
        """
        for reference in tqdm(
            self._read_docs(nlp), desc=f"Reading {self.path}", unit=" docs", delay=5
        ):
            words = [token.text for token in reference]
            spaces = [bool(token.whitespace_) for token in reference]
            yield Example(Doc(nlp.vocab, words, spaces), reference)

    def _read_docs(self, nlp: Language) -> Iterator[Doc]:
        if not self.path.exists():
            raise DataError(f"{self.path}: is missing. Create it with `spacy project run convert`.")
        has_gold = False
        for doc in read_docs(self.path, nlp.vocab):
            has_gold |= bool(doc.spans.get(SPANS_KEY))
            yield doc
        if not has_gold:
            raise DataError(f'{self.path}: has no gold senses in doc.spans["{SPANS_KEY}"].')
        if self.inventory_path:
            lexicon = Lexicon(Inventory.from_disk(self.inventory_path))
            yield from generate_dictionary_docs(nlp, lexicon, self.sample_stride)
