"""Cache a frozen encoder's output on disk, so that each training text is encoded once."""

import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from weakref import finalize

import torch
from spacy.training import minibatch_by_words
from torch import Tensor
from tqdm import tqdm

from ...storage.digests import compute_digest
from ..hub_encoder import HUB_ENCODER_FILE, LORA_FILE
from .backbone import Backbone
from .ops import create_torch_thread_pool

# Enough rows for matrix products to run at full speed.
_BATCH_PIECE_COUNT = 384


class ArrayCache:
    """A SQLite map from byte keys to float16 matrices of one width."""

    def __init__(self, directory: Path, cache_fingerprint: bytes, width: int) -> None:
        """Open the file in `directory` for the encoder that `cache_fingerprint` identifies."""
        directory.mkdir(parents=True, exist_ok=True)
        path = directory / f"{compute_digest([cache_fingerprint])}.sqlite"
        self._width = width
        self._database = sqlite3.connect(path, check_same_thread=False)
        finalize(self, self._database.close)
        self._database.executescript(
            "PRAGMA page_size = 65536; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS windows (pieces BLOB PRIMARY KEY, states BLOB)"
        )

    def __contains__(self, key: bytes) -> bool:
        query = "SELECT 1 FROM windows WHERE pieces = ?"
        return self._database.execute(query, [key]).fetchone() is not None

    def read_matrices(self, keys: Iterable[bytes]) -> Tensor:
        """Return the concatenated matrices of `keys`, of shape (row_count, width)."""
        query = "SELECT states FROM windows WHERE pieces = ?"
        blobs = (self._database.execute(query, [key]).fetchone()[0] for key in keys)
        return torch.frombuffer(bytearray().join(blobs), dtype=torch.float16).view(-1, self._width)

    def write_matrices(self, items: Iterable[tuple[bytes, Tensor]]) -> None:
        """Store the (key, matrix) pairs `items` in one transaction."""
        rows = ((key, matrix.half().numpy(force=True).tobytes()) for key, matrix in items)
        with self._database:
            self._database.executemany("REPLACE INTO windows VALUES (?, ?)", rows)


class StateCache:
    """Memoizes a `Backbone`. Each batch is committed, so an interrupted run resumes."""

    def __init__(self, backbone: Backbone, directory: Path) -> None:
        self.backbone = backbone
        files = backbone.source.to_files()
        cache_fingerprint = files[HUB_ENCODER_FILE] + files.get(LORA_FILE, b"")
        self._states = ArrayCache(directory, cache_fingerprint, backbone.width)

    def __call__(self, windows: Sequence[Tensor]) -> Tensor:
        """Return `backbone(windows)`, rounded to float16."""
        self.add_windows(windows)
        return self._states.read_matrices(map(_get_key, windows)).to(self.backbone.pieces)

    def add_windows(self, windows: Sequence[Tensor]) -> None:
        """Encode and store those of `windows` that are not cached."""
        distinct = {_get_key(piece_ids): piece_ids for piece_ids in windows}
        if missing := [ids for key, ids in distinct.items() if key not in self._states]:
            batches = list(minibatch_by_words(missing, _BATCH_PIECE_COUNT))
            with create_torch_thread_pool() as pool:
                results = pool.map(self._encode_batch, batches)
                for items in tqdm(results, "Encoding", len(batches), delay=5):
                    self._states.write_matrices(items)

    def _encode_batch(self, windows: list[Tensor]) -> list[tuple[bytes, Tensor]]:
        states = self.backbone([ids.to(self.backbone.pieces.device) for ids in windows])
        return list(zip(map(_get_key, windows), states.split(list(map(len, windows))), strict=True))


def _get_key(piece_ids: Tensor) -> bytes:
    return piece_ids.numpy(force=True).tobytes()
