"""Group a stream of texts into batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator


def batch_by_size[Item](
    items: Iterable[Item], max_count: int, max_size: int, get_size: Callable[[Item], int]
) -> Iterator[list[Item]]:
    """Yield `items` in order, in batches that end at `max_count` items or at `max_size`.

    `get_size` returns one item's size. The last item of a batch may exceed `max_size`.

    >>> list(batch_by_size(["a", "b", "long", "c"], 2, 3, len))
    [['a', 'b'], ['long'], ['c']]
    """
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += get_size(item)
        if len(batch) >= max_count or size >= max_size:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
