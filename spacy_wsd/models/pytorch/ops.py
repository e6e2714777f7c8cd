"""Tensor operations and hooks that several models share."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

import torch
from torch import Tensor, nn


def sum_segments(values: Tensor, segment_ids: Tensor, segment_count: int) -> Tensor:
    """Sum the rows of `values` by `segment_ids`, into shape (segment_count, ...)."""
    return values.new_zeros(segment_count, *values.shape[1:]).index_add(0, segment_ids, values)


def max_segments(values: Tensor, segment_ids: Tensor, segment_count: int) -> Tensor:
    """Return the maximum of `values` by `segment_ids`, of shape (segment_count,)."""
    zeros = values.new_zeros(segment_count)
    return zeros.scatter_reduce(0, segment_ids, values, "amax", include_self=False)


def compute_log_softmax(logits: Tensor, segment_ids: Tensor, segment_count: int) -> Tensor:
    """Normalize `logits`, of shape (count,), within each of `segment_count` `segment_ids`."""
    logits = logits - max_segments(logits.detach(), segment_ids, segment_count)[segment_ids]
    log_sums = sum_segments(logits.exp(), segment_ids, segment_count).log()
    return logits - log_sums.index_select(0, segment_ids)


@contextmanager
def capture_layer_inputs(
    layers: Mapping[str, nn.Module], callback: Callable[[str, Tensor], None]
) -> Iterator[None]:
    """Within the block, call `callback` with the name and input of each of `layers` that runs."""

    def call_hook(name: str, _: nn.Module, arguments: tuple[Tensor]) -> None:
        callback(name, arguments[0])

    with ExitStack() as stack:
        for name, layer in layers.items():
            stack.enter_context(layer.register_forward_pre_hook(partial(call_hook, name)))
        yield


@contextmanager
def create_torch_thread_pool() -> Iterator[ThreadPoolExecutor]:
    """Yield a pool that replaces torch's intra-op threads, which idle between small products."""
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    pool = ThreadPoolExecutor(thread_count)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(thread_count)
