"""The exported model: an ONNX graph over named int8 tensors."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

import numpy as np
import onnxruntime
from safetensors.numpy import load
from tokenizers import Tokenizer

from ..lexicon.inventory import Inventory
from ..storage.model_format import (
    CONTEXT_ENCODER_FILE,
    GRAPH_FILE,
    SENSE_TABLE_FILE,
    TOKENIZER_FILE,
    Files,
    ModelType,
)
from .base import WindowModel
from .hub_encoder import BACKBONE_PREFIX, HUB_ENCODER_FILE, HUB_ENCODER_FILES, HubEncoder
from .sense_table import SenseTable
from .windows import ONNX_INPUT_NAMES, Window

_ENCODER_FILES = (GRAPH_FILE, CONTEXT_ENCODER_FILE, TOKENIZER_FILE, *HUB_ENCODER_FILES)
# With more threads, the Python code between windows is the bottleneck.
_MAX_THREAD_COUNT = 8
_QUEUE_SIZE_PER_THREAD = 16


class OnnxModel(WindowModel):
    """Runs each window alone, on one thread.

    So no result depends on the batch or the thread count, nothing is padded, and onnxruntime
    holds no threads that a fork would lose.
    """

    model_type = ModelType.ONNX

    def __init__(self, files: Files, inventory: Inventory, thread_count: int | None = None) -> None:
        """Load a saved model's `files`. With no `thread_count`, every core is used.

        Raises:
            ModelError: If the model names a pretrained encoder that cannot be loaded.
        """
        super().__init__(Tokenizer.from_buffer(files[TOKENIZER_FILE]))
        self.table = SenseTable.from_bytes(files[SENSE_TABLE_FILE], inventory)
        self._files = {name: files[name] for name in _ENCODER_FILES if name in files}
        self._thread_count = thread_count
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Windows differ in size, so a memory plan per shape is rarely reused.
        options.enable_mem_pattern = False
        tensors = load(files[CONTEXT_ENCODER_FILE])
        if HUB_ENCODER_FILE in files:
            backbone_tensors = HubEncoder.from_files(files).load_int8_arrays()
            tensors |= {BACKBONE_PREFIX + name: array for name, array in backbone_tensors.items()}
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(t) for t in tensors.values()]
        options.add_external_initializers(list(tensors), values)
        self._session = onnxruntime.InferenceSession(
            files[GRAPH_FILE], options, ["CPUExecutionProvider"]
        )

    def encode_window(self, window: Window) -> np.ndarray:
        return self._session.run(None, dict(zip(ONNX_INPUT_NAMES, window, strict=True)))[0]

    def to_files(self) -> Files:
        return self._files | {SENSE_TABLE_FILE: self.table.to_bytes()}

    def map_jobs[Job, Result](
        self, function: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Iterator[Result]:
        jobs = iter(jobs)
        first_jobs = list(islice(jobs, 2))
        jobs = chain(first_jobs, jobs)
        thread_count = self._thread_count or _get_default_thread_count()
        if len(first_jobs) < 2 or thread_count == 1:
            yield from map(function, jobs)
            return
        with ThreadPoolExecutor(thread_count) as pool:
            # The bounded queue keeps most of a long text's windows out of memory.
            yield from pool.map(function, jobs, buffersize=_QUEUE_SIZE_PER_THREAD * thread_count)


def _get_default_thread_count() -> int:
    # The workers of `n_process` already share the cores.
    if multiprocessing.parent_process() is not None:
        return 1
    return min(os.process_cpu_count() or 1, _MAX_THREAD_COUNT)
