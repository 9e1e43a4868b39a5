"""Serve every host of a play from one task, on threads, instead of from a worker process for each."""

import contextvars
import queue
import threading
from collections.abc import Callable, Iterable

from ...module_utils.ansible_adapter import Result

HostTask = Callable[[], Result]


def fan_out(jobs: Iterable[tuple[str, HostTask]], count: int, most_threads: int) -> dict[str, Result]:
    """The jobs are made on this thread, since templating is not thread-safe, and each starts as soon as it is made.

    The threads are daemons, so that Ctrl-C waits for none of them.
    """
    if count <= 1:
        return {name: job() for name, job in jobs}
    waiting: queue.SimpleQueue[tuple[str, HostTask] | None] = queue.SimpleQueue()
    results: dict[str, Result] = {}
    crashes: list[BaseException] = []
    threads: list[threading.Thread] = []

    def work() -> None:
        for name, job in iter(waiting.get, None):
            try:
                results[name] = job()
            except BaseException as error:
                crashes.append(error)

    try:
        for name, job in jobs:
            results[name] = {}  # this keeps the order
            waiting.put((name, job))
            if len(threads) < most_threads:
                threads.append(threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True))
                threads[-1].start()
    finally:
        for _ in threads:
            waiting.put(None)
    for thread in threads:
        thread.join()
    if crashes:
        raise crashes[0]
    return results
