"""The client's side of `nx run` in a pipeline: it sends stdin, and tells each job that somebody is still there."""

import contextlib
import queue
import threading
import time
from collections.abc import Sequence

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.jobs import pipes
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from nx.live.link import Link
from nx.ui import terminal

HEARTBEAT_SECONDS = 20
CHUNK_BYTES = 1 << 20
CHUNKS_AHEAD = 4  # that may wait on the node for the job to read them


def first_input() -> bytes | None:
    """What stdin has at once. None if that is its end."""
    data = terminal.read(1 << 16, wait=False)
    return b"" if data is None else data or None


class PipeClient:
    """Of one job. It has a channel of its own, so a reader that has stalled does not make nx seem gone."""

    def __init__(self, link: Link, record: str) -> None:
        self.error: NexusError | None = None
        self._link, self.record = link, record
        self._over = threading.Event()
        self._input: queue.Queue[bytes] = queue.Queue(32)
        self._chunk: bytes | None = None
        self._sent = self._fed = 0
        threading.Thread(target=self._serve, daemon=True).start()

    def put(self, data: bytes) -> None:
        """It waits for room. Empty data are the end."""
        while not self._over.is_set() and self._fed != pipes.CLOSED:
            with contextlib.suppress(queue.Full):
                return self._input.put(data, timeout=0.2)
        return None

    def stop(self) -> None:
        self._over.set()
        with contextlib.suppress(queue.Full):
            self._input.put_nowait(b"")  # only to wake the thread, which sends nothing more

    def _serve(self) -> None:
        self._await_chunk()  # most jobs are over before there is anything to say
        try:
            if not self._over.is_set():
                self._link.persist(self._work)
        except Exception as error:
            self.error = error if isinstance(error, NexusError) else NexusError(f"Its input was cut off: {error!r}")
            with contextlib.suppress(NexusError):  # or a job that reads would wait for the lease to run out
                self._link.once(lambda node: node.run(pipes.lease(self.record, seconds=-1)))

    def _work(self, node: Node) -> None:
        pause = 0.005
        while not self._over.is_set():
            if self._chunk is not None and self._sent - self._fed < CHUNKS_AHEAD:
                self._fed = node.run(pipes.put(self.record, self._sent + 1, self._chunk))
                self._sent, self._chunk, pause = self._sent + 1, None, 0.005
            else:
                self._fed = node.run(pipes.lease(self.record))
                if self._chunk is not None:
                    time.sleep(pause := min(2 * pause, 0.5))
            self._await_chunk()

    def _await_chunk(self) -> None:
        if self._chunk is not None:
            return
        with contextlib.suppress(queue.Empty):
            parts = [self._input.get(timeout=HEARTBEAT_SECONDS)]
            # The end is a chunk of its own.
            while parts[0] and sum(map(len, parts)) < CHUNK_BYTES and self._input.queue and self._input.queue[0]:
                parts.append(self._input.get())
            self._chunk = b"".join(parts)


def send_stdin(clients: Sequence[PipeClient], first: bytes) -> None:
    """To each job, in the background. Only a real end of the input is sent as one."""

    def read() -> None:
        data = first
        with contextlib.suppress(OSError):
            while True:
                data = data or terminal.read(1 << 18) or b""
                for client in clients:
                    client.put(data)
                if not data:
                    return
                data = b""

    threading.Thread(target=read, daemon=True).start()
