"""One ssh channel to a node that carries any number of scripts at once, each in a lane of its own."""

import contextlib
import itertools
import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from typing import IO, cast

from ansible_collections.nexus.fleet.plugins.module_utils import lanes
from ansible_collections.nexus.fleet.plugins.module_utils.errors import ReplyLost, Stalled
from ansible_collections.nexus.fleet.plugins.module_utils.shell import Output
from ansible_collections.nexus.fleet.plugins.plugin_utils.reach import Reach

MAX_BACKLOG = 16 << 20
SILENCE_SECONDS = 10  # beyond a heartbeat, before the link counts as dead

_Piece = bytes | None  # whole lines, or None at the lane's end


class Backlog(ReplyLost):
    pass


class Channel:
    """It always reads what the node sends, so that a slow reader here never holds up a job there."""

    def __init__(self, reach: Reach, heartbeat: float) -> None:
        self._heartbeat = heartbeat
        self._process = subprocess.Popen(
            reach.argv(lanes.server(heartbeat), terminal=False),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        self._numbers = itertools.count(1)
        self._lanes: dict[bytes, queue.SimpleQueue[_Piece | ReplyLost]] = {}
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._backlog = 0
        self._heard = time.monotonic()
        self.lost: ReplyLost | None = None
        for work in (self._read, self._write):
            threading.Thread(target=work, daemon=True).start()

    def stream(self, script: str, seconds: float | None = None) -> Iterator[list[bytes]]:
        number, pieces = next(self._numbers), queue.SimpleQueue[_Piece | ReplyLost]()
        with self._lock:
            if self.lost:
                raise self.lost
            self._lanes[b"%d" % number] = pieces
        self._requests.put(lanes.request(number, script))
        try:
            while (piece := pieces.get(timeout=seconds)) is not None:
                if isinstance(piece, ReplyLost):
                    raise piece
                self._count(-len(piece))
                yield piece.split(b"\n")[:-1]
        except queue.Empty:
            raise Stalled(f"timed out after {seconds:.0f} s") from None
        finally:
            with self._lock:
                del self._lanes[b"%d" % number]
            while not pieces.empty():
                piece = pieces.get()
                self._count(-len(piece) if isinstance(piece, bytes) else 0)

    def run(self, script: str, seconds: float) -> Output:
        text = b"".join(line + b"\n" for lines in self.stream(script, seconds) for line in lines)
        return Output(0, text.decode(errors="replace"), "")

    def close(self, reason: ReplyLost | None = None) -> None:
        """The node ends every lane when its stdin closes."""
        with self._lock:
            if self.lost:
                return
            self.lost = reason or ReplyLost("the connection was closed")
            for pieces in self._lanes.values():
                pieces.put(self.lost)
        self._requests.put(None)
        with contextlib.suppress(OSError):
            os.killpg(self._process.pid, signal.SIGTERM)

    def _count(self, size: int) -> None:
        with self._lock:
            self._backlog += size

    def _read(self) -> None:
        splitter = lanes.Splitter()
        with cast(IO[bytes], self._process.stdout) as stdout:
            while not self.lost and (chunk := stdout.read(1 << 16)):
                self._heard = time.monotonic()
                with self._lock:
                    for lane, piece in splitter.feed(chunk):
                        if lane in self._lanes:
                            self._backlog += len(piece or b"")
                            self._lanes[lane].put(piece)
                if self._backlog > MAX_BACKLOG:
                    self.close(Backlog(f"its reader fell {MAX_BACKLOG >> 20} MB behind"))
        self.close(ReplyLost("the connection was lost"))
        self._process.wait()

    def _write(self) -> None:
        with contextlib.suppress(OSError), cast(IO[bytes], self._process.stdin) as stdin:
            os.set_blocking(stdin.fileno(), False)  # a frozen ssh must not stop the check below
            unsent = b""
            while not self.lost:
                try:
                    unsent += self._requests.get(timeout=0.01 if unsent else self._heartbeat) or b""
                except queue.Empty:
                    unsent = unsent or b"\n"
                unsent = unsent[stdin.write(unsent[: 1 << 16]) or 0 :]
                if time.monotonic() - self._heard > self._heartbeat + SILENCE_SECONDS:
                    self.close(ReplyLost("the connection does not answer"))
