"""Doing the same for many sessions at once."""

import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, TimedOut

K = TypeVar("K")
T = TypeVar("T")


def as_they_end(
    work: Callable[[K], T], keys: Sequence[K], timeout: float | None = None
) -> Iterator[tuple[K, T | NexusError]]:
    """The threads are daemons, so a caller may stop at any result, and Ctrl-C waits for none of them."""
    results: queue.SimpleQueue[tuple[K, T | Exception]] = queue.SimpleQueue()

    def attempt(key: K) -> None:
        try:
            results.put((key, work(key)))
        except Exception as error:
            results.put((key, error))

    for key in keys:
        threading.Thread(target=attempt, args=(key,), daemon=True).start()
    pending, started = set(keys), time.monotonic()
    while pending:
        try:
            key, result = results.get(timeout=timeout and max(0, started + timeout - time.monotonic()))
        except queue.Empty:
            yield from ((key, TimedOut(f"Timed out after {timeout:g} s")) for key in keys if key in pending)
            return
        pending.discard(key)
        if isinstance(result, Exception) and not isinstance(result, NexusError):
            raise result
        yield key, result
