"""Read and write DocBin files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import DataError
from ..lexicon.lexicon import Lexicon
from ..storage.atomic_write import write_atomically
from ..targets.training_targets import build_labelled_passages
from ..targets.types import LabelledPassage


def list_docbin_files(path: Path) -> list[Path]:
    """Return `path`, or the DocBins directly inside it if it is a directory."""
    return sorted(path.glob("*.spacy")) if path.is_dir() else [path]


def read_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    """Yield the Docs of `list_docbin_files(path)`, with `vocab`.

    Raises:
        DataError: If a file is missing or damaged.
    """
    for file in list_docbin_files(path):
        try:
            yield from DocBin().from_disk(file).get_docs(vocab)
        except (OSError, ValueError, KeyError, TypeError) as error:
            reason = (
                error.strerror if isinstance(error, OSError) else "it is damaged or not a DocBin"
            )
            raise DataError(f"{file}: cannot be read ({reason}). Write it again.") from error


def read_passages(path: Path, lexicon: Lexicon) -> list[LabelledPassage]:
    """Return the labelled passages of `read_docs(path)`, with the candidates of `lexicon`."""
    return build_labelled_passages(read_docs(path, Vocab()), lexicon)


def write_docs(docs: Iterable[Doc], path: Path) -> None:
    """Write the words, spans and user data of `docs` to the DocBin `path`, atomically."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with write_atomically(path) as temporary_path:
        DocBin(attrs=["ORTH"], store_user_data=True, docs=docs).to_disk(temporary_path)
