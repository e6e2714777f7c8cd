"""WordNet, compiled to arrays that load in a fraction of a second."""

from collections.abc import Iterable, Mapping
from functools import cache, cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from ..errors import DataError
from ..storage.bundled_models import read_model
from ..storage.model_format import INVENTORY_FILE
from ..text.morphology import BaseForm
from ..text.normalization import get_lookup_form
from .sense_keys import parse_sense_key


class SynsetRecord(NamedTuple):
    """A synset as the inventory stores it."""

    name: str
    offset: int
    lemmas: list[str]
    gloss: str
    examples: tuple[str, ...]
    supersense: str


class Inventory:
    """WordNet's senses and synsets, each identified by its row index.

    Senses are sorted by lookup form, part of speech and sense number, so the senses of one
    form are a range. Synsets are in the order of the interlingual index.

    Attributes:
        synset_ids, sense_numbers, pos_ids, is_capitalized, keys: One entry per sense.
        supersense_ids: One entry per synset.
        form_ids: The index of each lookup form.
        multiword_prefixes: The forms that a longer form begins with.
        irregular_forms: The base forms of each irregular inflection.
    """

    def __init__(self, data: bytes) -> None:
        """Open `data`, the output of `pack_arrays`."""
        self.data = data
        with self._open_archive() as arrays:
            self.synset_ids: np.ndarray = arrays["synset"]
            self.sense_numbers: np.ndarray = arrays["number"]
            self.pos_ids: np.ndarray = arrays["pos"]
            self.is_capitalized: np.ndarray = arrays["capitalised"]
            self.supersense_ids: np.ndarray = arrays["supersense"]
            self._form_starts = [0, *arrays["form_sizes"].cumsum(dtype=int).tolist()]
        self.synset_count = len(self.supersense_ids)
        self.keys = self._read_lines("keys")
        forms = self._read_lines("forms")
        self.form_ids = dict(zip(forms, range(len(forms)), strict=True))
        self.multiword_prefixes = frozenset(self._read_lines("prefixes"))
        self.irregular_forms: dict[str, list[BaseForm]] = {}
        for line in self._read_lines("irregular"):
            form, base, pos_id = line.split("\t")
            self.irregular_forms.setdefault(form, []).append((base, int(pos_id)))

    @staticmethod
    @lru_cache(maxsize=1)
    def from_bytes(data: bytes) -> Inventory:
        """Return the inventory in `data`. Pipelines with the same data share one instance."""
        return Inventory(data)

    @staticmethod
    def from_disk(path: Path) -> Inventory:
        """Return the inventory in the file `path`.

        Raises:
            DataError: If the file is missing or not a compiled inventory.
        """
        try:
            return Inventory.from_bytes(path.read_bytes())
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise DataError(
                f"{path}: is not a compiled inventory ({error}). "
                "Create it with `spacy project run convert`."
            ) from error

    def __len__(self) -> int:
        return len(self.keys)

    def get_sense_ids(self, form: str) -> range:
        """Return the senses of the lookup form `form`, in every part of speech."""
        form_id = self.form_ids.get(form)
        if form_id is None:
            return range(0)
        return range(self._form_starts[form_id], self._form_starts[form_id + 1])

    def get_synset_members(self, synset_id: int) -> list[int]:
        """Return the sense ids of the synset `synset_id`."""
        sense_ids, starts = self._senses_by_synset
        return sense_ids[starts[synset_id] : starts[synset_id + 1]].tolist()

    def find_sense_id(self, key: str) -> int | None:
        """Return the id of the sense key `key`, or None if WordNet lacks it."""
        sense_ids = self.get_sense_ids(get_lookup_form(parse_sense_key(key).lemma))
        return next((sense_id for sense_id in sense_ids if self.keys[sense_id] == key), None)

    def get_lemma(self, sense_id: int) -> str:
        """Return the lemma of `sense_id` as its key spells it."""
        return parse_sense_key(self.keys[sense_id]).lemma

    def get_synset(self, synset_id: int) -> SynsetRecord:
        """Return the description of `synset_id`."""
        name, offset, lemmas, gloss, *examples = self._synset_lines[synset_id].split("\t")
        supersense = self._supersense_names[self.supersense_ids[synset_id]]
        return SynsetRecord(name, int(offset), lemmas.split(), gloss, tuple(examples), supersense)

    @cached_property
    def _senses_by_synset(self) -> tuple[np.ndarray, np.ndarray]:
        sense_ids = np.argsort(self.synset_ids, kind="stable")
        return sense_ids, self.synset_ids[sense_ids].searchsorted(np.arange(self.synset_count + 1))

    # Tagging needs no glosses, so they stay compressed until first use.
    @cached_property
    def _synset_lines(self) -> list[str]:
        return self._read_lines("synsets")

    @cached_property
    def _supersense_names(self) -> list[str]:
        return self._read_lines("supersenses")

    def _open_archive(self) -> np.lib.npyio.NpzFile:
        return np.load(BytesIO(self.data), allow_pickle=False)

    def _read_lines(self, name: str) -> list[str]:
        with self._open_archive() as arrays:
            return arrays[name].tobytes().decode().split("\n")


@cache
def get_bundled_inventory() -> Inventory:
    """Return the package's WordNet 3.0 inventory, loading it on first use."""
    return Inventory.from_bytes(read_model("small", [INVENTORY_FILE]).files[INVENTORY_FILE])


def pack_arrays(arrays: Mapping[str, np.ndarray], texts: Mapping[str, Iterable[str]]) -> bytes:
    """Return a compressed NumPy archive of `arrays`, and of `texts` as UTF-8 lines."""
    encoded = {
        name: np.frombuffer("\n".join(lines).encode(), dtype=np.uint8)
        for name, lines in texts.items()
    }
    buffer = BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays, **encoded)
    return buffer.getvalue()


def list_prefixes(form: str) -> list[str]:
    """Return the shorter forms that the multiword `form` begins with.

    >>> list_prefixes("point of view")
    ['point', 'point of']
    """
    parts = form.split(" ")
    return [" ".join(parts[:length]) for length in range(1, len(parts))]
