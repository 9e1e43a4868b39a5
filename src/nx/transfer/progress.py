"""One line on a terminal for all the transfers that are under way."""

import sys
import threading
import time

from rich.filesize import decimal

from ansible_collections.nexus.fleet.plugins.module_utils.model import count

REDRAW_SECONDS, LOG_SECONDS = 0.2, 10


class TransferProgress:
    def __init__(self, verb: str, nodes: int) -> None:
        self._verb, self._nodes = verb, nodes
        self._bytes: dict[str, int] = {}
        self._done = 0
        self._began = self._drawn = time.monotonic()
        self._lock = threading.Lock()
        self._is_terminal = sys.stderr.isatty()

    def moved(self, node: str, total: int) -> None:
        with self._lock:
            self._bytes[node], now = total, time.monotonic()
            if now - self._drawn < (REDRAW_SECONDS if self._is_terminal else LOG_SECONDS):
                return
            self._drawn, moved = now, sum(self._bytes.values())
            rate = decimal(int(moved / (now - self._began)))
            line = f"{self._verb} {decimal(moved)} at {rate}/s; {self._done} of {count(self._nodes, 'node')} done"
            print(f"\r{line}\x1b[K" if self._is_terminal else f"{line}\n", end="", file=sys.stderr, flush=True)

    def finish_one(self) -> None:
        with self._lock:
            self._done += 1

    def close(self) -> None:
        if self._is_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
