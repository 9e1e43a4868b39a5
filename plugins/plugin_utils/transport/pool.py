"""The channels that this process keeps between requests, by the identity of their route."""

import math
import resource
import threading
import time
from collections.abc import Callable

from .channel import Channel, Spawn

IDLE_SECONDS = 600
HOUSEKEEPING = "housekeeping"  # the name of the threads that serve no single command
MOST_OF_A_ROUTE = 2  # sshd allows a connection ten sessions, and the user needs some


class Pool:
    def __init__(self) -> None:
        self.outlives_command = False
        self.spawn_local: Spawn | None = None  # where the caller is another process
        self._idle: dict[str, list[tuple[float, Channel]]] = {}
        self._lock = threading.Lock()
        self._janitor: threading.Thread | None = None

    def take(self, identity: str) -> Channel | None:
        with self._lock:
            kept = self._idle.get(identity)
            return kept.pop()[1] if kept else None

    def give(self, identity: str, channel: Channel) -> None:
        with self._lock:
            if not self._janitor:
                self._janitor = threading.Thread(target=self._tidy, name=HOUSEKEEPING, daemon=True)
                self._janitor.start()
            kept = self._idle.setdefault(identity, [])
            if len(kept) < MOST_OF_A_ROUTE and len(self._idle) <= _most_routes():
                kept.append((time.time(), channel))  # the wall clock goes on while a laptop sleeps
                return
        channel.close()

    def close_idle(self, seconds: float = 0, of: Callable[[str], bool] = lambda _: True) -> None:
        closing, limit = [], time.time() - seconds if seconds else math.inf
        with self._lock:
            for identity in list(filter(of, self._idle)):
                kept = self._idle.pop(identity)
                closing += [channel for since, channel in kept if since <= limit]
                if fresh := [each for each in kept if each[0] > limit]:
                    self._idle[identity] = fresh
        for channel in closing:
            channel.close()

    def _tidy(self) -> None:
        while True:
            time.sleep(IDLE_SECONDS / 20)
            self.close_idle(IDLE_SECONDS)


def _most_routes() -> int:
    """A channel holds three descriptors."""
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return limit // 4 - 32 if limit > 0 else 1 << 20


POOL = Pool()
