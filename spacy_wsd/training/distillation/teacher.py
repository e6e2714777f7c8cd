"""A trained model's embeddings of unlabelled text, projected to a student's width."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from spacy.util import minibatch
from tqdm import tqdm

from ...lexicon.inventory import Inventory
from ...models.pytorch.model import PyTorchModel
from ...models.pytorch.pretrained_encoder import FrozenEncoder
from ...models.pytorch.transformer import WindowTensors
from ...models.sense_table import SenseTable, TargetEmbedding
from ...models.windows import Window, WindowSplitter
from ...storage.model_format import Files
from ...targets.types import Passage, Target

STATE_WIDTH = 256
"""How many principal components of the teacher's states a student learns."""
_SAMPLE_SIZE = 1000
_BATCH_SIZE = 32


class DistillationExample(NamedTuple):
    """One of the student's windows, and the teacher's embeddings of its targets."""

    window: Window
    targets: list[Target]
    embeddings: np.ndarray


class Teacher:
    """Labels `passages` with the saved model `files`, at `width` principal components."""

    def __init__(
        self,
        files: Files,
        inventory: Inventory,
        passages: Sequence[Passage],
        width: int,
        cache_directory: Path,
    ) -> None:
        self._model = model = PyTorchModel.from_files(files, inventory)
        self._passages = passages
        if isinstance(encoder := model.context_encoder.encoder, FrozenEncoder):
            encoder.enable_cache(
                cache_directory,
                (w for p in passages for w in model.window_splitter.split_passage(p)),
            )
        sample = self._encode_passages(Random(0).sample(passages, min(_SAMPLE_SIZE, len(passages))))
        vectors, _, _, states = sample
        # A rotation, so that example vectors keep their length.
        self._vector_axes = _compute_principal_axes(vectors, width)
        axes = _compute_principal_axes(states, STATE_WIDTH)
        self._state_axes = axes / (states @ axes).std()
        table = model.table
        projected = (table.vectors * table.scales[:, None]) @ self._vector_axes
        self.table = SenseTable.from_arrays(inventory, projected, table.biases[:-1])

    def generate_examples(self, window_splitter: WindowSplitter) -> Iterator[DistillationExample]:
        """Yield an example for each window that the student's `window_splitter` makes."""
        for batch in minibatch(tqdm(self._passages, "Labelling", delay=5), _BATCH_SIZE):
            vectors, type_logits, example_vectors, states = self._encode_passages(batch)
            parts = [
                vectors @ self._vector_axes,
                type_logits,
                example_vectors @ self._vector_axes,
                states @ self._state_axes,
            ]
            embeddings = np.concatenate(parts, 1, dtype=np.float16)
            for passage in batch:
                end = 0
                for window in window_splitter.split_passage(passage):
                    target_count = len(window.first_piece_indices)
                    rows, embeddings = np.split(embeddings, [target_count])
                    start, end = end, end + target_count
                    yield DistillationExample(window, passage.targets[start:end], rows)

    @torch.no_grad()
    def _encode_passages(self, passages: Sequence[Passage]) -> TargetEmbedding:
        model = self._model
        windows = [
            WindowTensors.from_window(w, model.device)
            for p in passages
            for w in model.window_splitter.split_passage(p)
        ]
        return TargetEmbedding.from_rows(
            model.context_encoder(windows)[0].cpu().numpy(), model.context_encoder.width
        )


def _compute_principal_axes(rows: np.ndarray, axis_count: int) -> np.ndarray:
    return np.linalg.eigh(rows.T @ rows).eigenvectors[:, ::-1][:, :axis_count].copy()
