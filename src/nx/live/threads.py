"""Doing the same for many sessions at once."""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError

K = TypeVar("K")
T = TypeVar("T")


def as_they_end(work: Callable[[K], T], keys: Sequence[K]) -> Iterator[tuple[K, T | NexusError]]:
    """The threads are daemons, so a caller may stop at any result, and Ctrl-C waits for none of them."""
    results: queue.SimpleQueue[tuple[K, T | Exception]] = queue.SimpleQueue()

    def attempt(key: K) -> None:
        try:
            results.put((key, work(key)))
        except Exception as error:
            results.put((key, error))

    for key in keys:
        threading.Thread(target=attempt, args=(key,), daemon=True).start()
    for _ in keys:
        key, result = results.get()
        if isinstance(result, Exception) and not isinstance(result, NexusError):
            raise result
        yield key, result
