"""The interface between the component and a sense model, in torch or onnxruntime."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from spacy.vectors import Vectors
from thinc.api import Optimizer, Shim
from tokenizers import Tokenizer

from ..lexicon.inventory import Inventory
from ..storage.model_format import Files, ModelType
from ..targets.types import LabelledPassage, Passage
from .losses import compute_cross_entropy
from .sense_table import SenseTable, TargetEmbedding
from .topics import compute_topic_logits
from .windows import Window, WindowSplitter

_EMPTY_ARRAY = np.zeros(0, np.float32)


class TrainingData(NamedTuple):
    """The inputs from which an untrained model is built."""

    passages: list[LabelledPassage]
    inventory: Inventory
    gloss_embeddings_path: Path | None
    cache_directory: Path | None
    """Where a frozen encoder's states are cached."""
    checkpoint_path: Path | None = None
    """The file from which training resumes."""
    vectors: Vectors | None = None
    model_config: dict[str, Any] | None = None


class SenseModel(Shim):
    """Computes a logit for each candidate of each target."""

    model_type: ModelType
    is_trainable = False
    dropout = 0.0
    compute_loss = staticmethod(compute_cross_entropy)

    def __init__(self) -> None:
        super().__init__(None)

    def predict[P: Passage](self, passages: Iterable[P]) -> Iterator[tuple[P, np.ndarray]]:
        """Yield each of `passages` with its logits, of shape (pair_count,)."""
        raise NotImplementedError

    def compute_logits(self, passages: Iterable[Passage]) -> list[np.ndarray]:
        """Return the logits that `predict` yields for `passages`."""
        return [logits for _, logits in self.predict(passages)]

    def score_substitutes(self, passage: Passage, lemmas: Sequence[str], pos: str) -> np.ndarray:
        """Return how well each of `lemmas` in `pos` replaces the one target of `passage`.

        The scores are in [0, 1], of shape (len(lemmas),). By default all are 1.
        """
        return np.ones(len(lemmas))

    def to_files(self) -> Files:
        """Return the files from which this model is loaded."""
        raise NotImplementedError

    def select_training_passages(
        self, passages: Sequence[LabelledPassage]
    ) -> Sequence[LabelledPassage]:
        """Return the part of `passages` that the model trains on. By default, all."""
        return passages

    def finish_update(self, optimizer: Optimizer) -> None:
        """Apply the gradients with the settings of `optimizer`. By default there are none."""


class _Job(NamedTuple):
    passage: Passage
    window: Window | None
    """None for a passage with no targets."""
    target_start: int
    target_end: int


class WindowModel(SenseModel):
    """Encodes each window once, and compares its targets with a table of sense vectors."""

    table: SenseTable

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.window_splitter = WindowSplitter(tokenizer)

    def encode_window(self, window: Window) -> np.ndarray:
        """Return float32 embeddings of shape (target_count, embedding_width) for `window`."""
        raise NotImplementedError

    def map_jobs[Job, Result](
        self, function: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Iterator[Result]:
        """Yield `function` of each of `jobs`, in order. A subclass may use threads."""
        return map(function, jobs)

    def predict[P: Passage](self, passages: Iterable[P]) -> Iterator[tuple[P, np.ndarray]]:
        """Yield each of `passages` with its logits, of shape (pair_count,).

        `passages` is read lazily, so building and decoding them overlaps with encoding.
        """
        table = self.table

        def compute_window_logits(job: _Job, embeddings: np.ndarray) -> np.ndarray:
            pairs = job.passage.pairs.slice_targets(job.target_start, job.target_end)
            logits = table.compute_logits(embeddings, pairs)
            if table.topics and not table.topics.keys().isdisjoint(pairs.sense_ids.tolist()):
                targets = job.passage.targets[job.target_start : job.target_end]
                states = TargetEmbedding.from_rows(embeddings, table.vectors.shape[1]).state
                logits += (
                    compute_topic_logits(table.topics, job.passage.words, targets, states)
                    / table.temperature
                )
            return logits

        return self._process_passages(passages, compute_window_logits)

    def encode_passages(self, passages: Iterable[Passage]) -> list[np.ndarray]:
        """Return embeddings of shape (target_count, embedding_width) for each of `passages`."""
        results = self._process_passages(passages, lambda _, embeddings: embeddings)
        return [embeddings for _, embeddings in results]

    def _process_passages[P: Passage](
        self, passages: Iterable[P], transform: Callable[[_Job, np.ndarray], np.ndarray]
    ) -> Iterator[tuple[P, np.ndarray]]:
        parts = []
        for job, embeddings in self.map_jobs(self._run_job, self._create_jobs(passages)):
            parts.append(transform(job, embeddings) if job.window else embeddings)
            if job.target_end == len(job.passage.targets):
                yield cast(P, job.passage), np.concatenate(parts)
                parts = []

    def _create_jobs(self, passages: Iterable[Passage]) -> Iterator[_Job]:
        for passage in passages:
            if not passage.targets:
                yield _Job(passage, None, 0, 0)
            end = 0
            for window in self.window_splitter.split_passage(passage):
                start, end = end, end + len(window.first_piece_indices)
                yield _Job(passage, window, start, end)

    def _run_job(self, job: _Job) -> tuple[_Job, np.ndarray]:
        return job, self.encode_window(job.window) if job.window else _EMPTY_ARRAY
