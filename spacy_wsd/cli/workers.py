"""An ordered map over worker processes that stops as soon as its consumer does.

`Language.pipe` and the standard pools share queues and locks with their workers, and can
block forever after a write error or a signal. Here each worker has only its own pipe.
"""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from typing import Any

from ..errors import WsdError


def map_in_processes[Input, Output](
    function: Callable[[Input], Output], items: Iterable[Input], process_count: int
) -> Generator[Output]:
    """Yield `function(item)` for each item, in order. Closing the generator kills the workers.

    Args:
        function: A picklable callable, which is sent to each worker once.
        items: The inputs. At most `process_count + 1` are read ahead.
        process_count: The maximum number of workers. With 1, this process does the work.

    Raises:
        WsdError: If a worker is killed. An exception of `function` is raised as it is.
    """
    if process_count == 1:
        yield from map(function, items)
        return
    processes: list[multiprocessing.Process] = []
    connections: deque[Any] = deque()
    try:
        for item in items:
            results = []
            if len(processes) < process_count:
                connection, child_connection = multiprocessing.Pipe()
                process = multiprocessing.Process(
                    target=_run_worker, args=(function, child_connection), daemon=True
                )
                process.start()
                processes.append(process)
                child_connection.close()
            else:
                connection = connections.popleft()
                results.append(_receive_result(connection))
            connection.send(item)
            connections.append(connection)
            yield from results
        yield from map(_receive_result, connections)
    except (EOFError, ConnectionError) as error:
        raise WsdError("A worker process was killed. Try a smaller --n-process.") from error
    finally:
        for process in processes:
            process.kill()
            process.join()


def _receive_result(connection: Any) -> Any:
    result = connection.recv()
    if isinstance(result, Exception):
        raise result
    return result


def _run_worker(function: Callable[[Any], Any], connection: Any) -> None:
    # The parent handles Ctrl-C. If it is killed, the pipe closes.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, ConnectionError):
        while True:
            item = connection.recv()
            try:
                result = function(item)
            except Exception as error:
                result = error
            connection.send(result)
