"""Serving sessions with a thread for each of their servers."""

import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, TimedOut
from nx.address import Address
from nx.live.cancellation import CANCELLED, LOOK_SECONDS, stop_if_cancelled

T = TypeVar("T")

Tell = Callable[[Address, T | NexusError], None]


def by_server(addresses: Sequence[Address]) -> list[list[Address]]:
    groups: dict[tuple[str, str], list[Address]] = {}
    for address in addresses:
        groups.setdefault((address.node, address.mux), []).append(address)
    return list(groups.values())


def as_they_end(
    serve: Callable[[list[Address], Tell[T]], None], addresses: Sequence[Address], timeout: float | None = None
) -> Iterator[tuple[Address, T | NexusError]]:
    """`serve` gets the sessions of one server, and tells each one's result. If it fails, so do all that are left.

    The threads are daemons, so a caller may stop at any result, and Ctrl-C waits for none of them.
    """
    results: queue.SimpleQueue[tuple[Address, T | Exception]] = queue.SimpleQueue()

    def attempt(group: list[Address]) -> None:
        try:
            serve(group, lambda address, result: results.put((address, result)))
        except Exception as error:
            for address in group:
                results.put((address, error))

    for group in by_server(addresses):
        threading.Thread(target=attempt, args=(group,), daemon=True).start()
    pending, started = set(addresses), time.monotonic()
    while pending:
        stop_if_cancelled()
        left = max(0, started + timeout - time.monotonic()) if timeout else None
        try:
            address, result = results.get(timeout=min(left or LOOK_SECONDS, LOOK_SECONDS) if CANCELLED.get() else left)
        except queue.Empty:
            if not timeout or time.monotonic() < started + timeout:
                continue
            yield from ((each, TimedOut(f"Timed out after {timeout:g} s")) for each in addresses if each in pending)
            return
        if isinstance(result, Exception) and not isinstance(result, NexusError):
            raise result
        if address in pending:
            pending.discard(address)
            yield address, result
