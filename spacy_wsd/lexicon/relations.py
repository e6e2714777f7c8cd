"""WordNet's pointers between synsets, and its tag count for each sense.

Tagging needs neither, so they ship with the package and not with each model.
"""

from collections.abc import Collection
from functools import cache
from io import BytesIO

import numpy as np

from ..storage.bundled_models import DATA_DIRECTORY

RELATIONS_FILE = "relations.npz"
# The first characters of WordNet's pointer symbols, so instance links are included.
HYPERNYM, HYPONYM, ANTONYM, SIMILAR, SEE_ALSO, VERB_GROUP = b"@~!&^$"


class Relations:
    """The pointer graph, as edges sorted by source synset.

    Attributes:
        counts: Each sense's tag count.
        symbols, sources, targets: Each edge's pointer symbol and synset ids.
    """

    def __init__(self, data: bytes) -> None:
        """Open `data`, the output of `compile_relations`."""
        with np.load(BytesIO(data), allow_pickle=False) as arrays:
            sizes = arrays["sizes"]
            self.counts: np.ndarray = arrays["counts"]
            self.symbols: np.ndarray = arrays["symbols"]
            self.sources = np.repeat(np.arange(len(sizes)), sizes)
            self.targets = self.sources + arrays["distances"]
        self._edge_starts = np.searchsorted(self.sources, np.arange(len(sizes) + 1))

    def get_related_synsets(self, synset_id: int, symbols: Collection[int]) -> list[int]:
        """Return the synsets that `synset_id` points to with one of `symbols`."""
        edges = slice(*self._edge_starts[synset_id : synset_id + 2])
        pointers = zip(self.symbols[edges].tolist(), self.targets[edges].tolist(), strict=True)
        return [target for symbol, target in pointers if symbol in symbols]


@cache
def get_bundled_relations() -> Relations:
    """Return the package's WordNet 3.0 relations, loading them on first use."""
    return Relations((DATA_DIRECTORY / RELATIONS_FILE).read_bytes())
