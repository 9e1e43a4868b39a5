"""A worker's side of one client: calls of its services, from any thread."""

import contextlib
import errno
import itertools
import queue
import signal
import socket
import threading
from collections.abc import Callable
from typing import Any

from nx.controller.protocol import HEARTBEAT_SECONDS, Wire

LONG_HEARTBEATS = 5


class Caller:
    """When the client stops sending, it was interrupted or killed. Either way the command gets a Ctrl-C."""

    def __init__(self, wire: Wire, when_long: Callable[[], None]) -> None:
        self.was_interrupted = False
        self._wire, self._when_long = wire, when_long
        self._numbers = itertools.count()
        self._waiting: dict[int, queue.SimpleQueue[tuple[Any, Any]]] = {}
        self._lock = threading.Lock()
        self._is_over = False
        self.listener = threading.Thread(target=self._listen, daemon=True)
        self.listener.start()

    def call(self, name: str, *arguments: Any, descriptors: tuple[int, ...] = ()) -> Any:
        number, answer = next(self._numbers), queue.SimpleQueue[tuple[Any, Any]]()
        with self._lock:
            is_heard = not (self._is_over or self.was_interrupted)
            if is_heard:
                self._waiting[number] = answer
        if not is_heard and name != "write":
            raise OSError(errno.ECANCELED, "The command has ended")
        if not self._is_over:
            with contextlib.suppress(OSError):  # the listener notices too
                self._wire.send((number, name, list(arguments)), descriptors)
        error, value = answer.get() if is_heard else (None, None)
        if error:
            raise OSError(*error)
        return value

    def stop_calls(self) -> None:
        """From now on nothing reaches the client but the result, and nothing interrupts this process."""
        with self._lock:
            self._is_over = True
            while self._waiting:
                self._waiting.popitem()[1].put(((errno.ECANCELED, "The command has ended"), None))

    def end(self, result: Any) -> None:
        with contextlib.suppress(OSError):
            self._wire.send((0, "end", result))
            self._wire.socket.shutdown(socket.SHUT_RDWR)
        self.listener.join()
        self._wire.close()

    def _listen(self) -> None:
        with contextlib.suppress(OSError):
            for silent in itertools.count(1):
                while self._wire.has_message(HEARTBEAT_SECONDS):
                    number, error, value = self._wire.receive()
                    with self._lock:
                        if answer := self._waiting.pop(number, None):
                            answer.put((error, value))
                self._wire.send(None)
                if silent == LONG_HEARTBEATS:
                    self._when_long()
        with self._lock:
            if not self._is_over:
                self.was_interrupted = True
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
