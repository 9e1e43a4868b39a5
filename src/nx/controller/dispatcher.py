"""The controller's loop: each client goes to the worker that was used last, or to a new one if none is idle."""

import contextlib
import os
import selectors
import signal
import socket
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from nx.controller.protocol import Wire
from nx.controller.worker import IDLE

TAKE_SECONDS = 1  # for an idle worker to take a client, before it counts as frozen
SPARE_WORKER_SECONDS = 5


@dataclass(eq=False)
class _WorkerHandle:
    pid: int
    wire: Wire
    client: socket.socket | None = None  # that it has been offered, and has not taken yet
    is_idle: bool = False
    is_new: bool = True
    since: float = field(default_factory=time.monotonic)


class Dispatcher:
    def __init__(self, listener: socket.socket, work: Callable[[Wire], None], status: dict[str, Any]) -> None:
        self.last_used = time.monotonic()
        self._listener, self._work, self._status = listener, work, {**status, "commands": 0}
        self._workers: list[_WorkerHandle] = []
        self._selector = selectors.PollSelector()
        self._selector.register(listener, selectors.EVENT_READ)

    def await_client(self, seconds: float) -> socket.socket | None:
        """It returns sooner when a worker needs looking after."""
        is_watching = len(self._idle()) > 1 or any(worker.client for worker in self._workers)
        ready = [key.data for key, _ in self._selector.select(0.1 if is_watching else seconds)]
        for worker in filter(None, ready):
            self._hear(worker)
        now = time.monotonic()
        for worker in list(self._workers):
            if worker.client and not worker.is_new and now - worker.since > TAKE_SECONDS:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(worker.pid, signal.SIGKILL)
                self._dismiss(worker)
        for worker in self._idle()[1:]:
            if now - worker.since > SPARE_WORKER_SECONDS:
                self._dismiss(worker)
        return self._listener.accept()[0] if None in ready else None

    def admit(self, client: socket.socket) -> None:
        self.last_used = time.monotonic()
        try:
            Wire(client).send(None)  # a sign of life
        except OSError:
            return client.close()
        self._offer(client)
        self._status["commands"] += 1
        return None

    def _idle(self) -> list[_WorkerHandle]:
        return sorted((worker for worker in self._workers if worker.is_idle), key=lambda worker: -worker.since)

    def _offer(self, client: socket.socket) -> None:
        worker = next(iter(self._idle()), None) or self._fork(client)
        worker.client, worker.is_idle, worker.since = client, False, time.monotonic()
        with contextlib.suppress(OSError):  # its end is heard of next
            worker.wire.send({**self._status, "workers": [each.pid for each in self._workers]}, (client.fileno(),))

    def _hear(self, worker: _WorkerHandle) -> None:
        try:
            while worker.wire.has_message(0):
                worker.is_idle, worker.is_new, worker.since = worker.wire.receive() == IDLE, False, time.monotonic()
                if worker.client:
                    worker.client.close()
                    worker.client = None
        except OSError:
            self._dismiss(worker)

    def _dismiss(self, worker: _WorkerHandle) -> None:
        self._workers.remove(worker)
        self._selector.unregister(worker.wire.socket)
        worker.wire.close()
        if worker.client and worker.is_new:  # another would fare no better
            worker.client.close()
        elif worker.client:
            self._offer(worker.client)

    def _fork(self, client: socket.socket) -> _WorkerHandle:
        ours, theirs = socket.socketpair()
        if not (pid := os.fork()):
            try:
                inherited = [each for worker in self._workers for each in (worker.wire, worker.client) if each]
                for each in (self._listener, client, ours, *inherited):
                    each.close()
                for number in (signal.SIGCHLD, signal.SIGTERM):
                    signal.signal(number, signal.SIG_DFL)
                self._work(Wire(theirs))
            finally:
                os._exit(0)
        theirs.close()
        self._workers.append(worker := _WorkerHandle(pid, Wire(ours)))
        self._selector.register(ours, selectors.EVENT_READ, worker)
        return worker
