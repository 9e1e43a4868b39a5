"""A child of the controller. It serves one caller after another, and keeps nothing of theirs but ssh channels."""

import contextlib
import json
import os
import resource
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport import children, ssh_config
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport.pool import HOUSEKEEPING, POOL
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport.ssh_command import LOCAL_PREFIX
from nx.controller.caller import Caller
from nx.controller.protocol import WORKER_SECONDS, Wire
from nx.controller.streams import Streams
from nx.engine.in_process import InProcess
from nx.engine.play import NoSuchHost, Play, TaskEvent
from nx.fleet import Engine
from nx.ui import terminal

TAKEN, IDLE = "taken", "idle"  # what it tells the controller
STRAGGLER_SECONDS = 0.05
MOST_GROWTH = 3  # times the memory that it began with

RunCommand = Callable[[list[str], Engine], int]


class Worker:
    def __init__(
        self, controller: Wire, engine: InProcess, run_command: RunCommand, retire_controller: Callable[[], None]
    ) -> None:
        self._controller, self._engine, self._retire_controller = controller, engine, retire_controller
        self._run_command, self._streams = run_command, Streams()
        self._memory = _peak_memory()

    def serve_all(self) -> None:
        """Until the controller dismisses it or ends, or a command leaves it unfit for the next."""
        POOL.outlives_command = True
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with contextlib.suppress(ValueError, OSError):  # a channel holds three descriptors
            soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 8192) if hard > 0 else 8192), hard))
        try:
            while self._serve_next():
                pass
        finally:
            children.end_all()

    def _serve_next(self) -> bool:
        descriptors: list[int] = []
        status = self._controller.receive(descriptors=descriptors)
        self._controller.send(TAKEN)
        wire = Wire(socket.socket(fileno=descriptors[0]))
        try:
            wire.send(os.getpid())
            request = wire.receive(WORKER_SECONDS)
            if "control" not in request:
                return self._serve(wire, request)
            if request["control"] == "stop":
                self._retire_controller()
            wire.send(status)
        except OSError:  # the client has given up
            pass
        wire.close()
        self._controller.send(IDLE)
        return True

    def _serve(self, wire: Wire, request: dict[str, Any]) -> bool:
        # A long command would hold sessions that other commands need.
        caller = Caller(wire, when_long=lambda: POOL.close_idle(seconds=3))
        terminal.client = caller.call
        POOL.spawn_local = lambda argv, descriptors: caller.call("spawn", list(argv), descriptors=descriptors)
        self._streams.install(request["terminals"])
        try:
            _become_caller(request)
            result = self._play(request["play"]) if "play" in request else self._command(request["argv"])
        except Exception:
            traceback.print_exc()
            sys.stderr.flush()
            caller.stop_calls()
            caller.end(("exit", 1))
            return False
        caller.stop_calls()
        self._streams.flush()  # into nothing: what the client did not take must not reach the next one
        is_fit = not caller.was_interrupted and _is_alone(caller.listener) and self._is_fit()
        if is_fit:
            with contextlib.suppress(OSError):
                self._controller.send(IDLE)  # before the client knows, so that its next command finds these channels
        caller.end(result)
        self._forget_caller()
        return is_fit

    def _play(self, text: str) -> tuple[str, str]:
        events: list[TaskEvent] = []
        try:
            self._engine.run(Play(**json.loads(text)), events.append)
            return "played", json.dumps({"events": [vars(event) for event in events]}, default=str)
        except NexusError as error:
            pattern = error.pattern if isinstance(error, NoSuchHost) else None
            return "played", json.dumps({**error.as_data(), "pattern": pattern})

    def _command(self, argv: list[str]) -> tuple[str, Any]:
        try:
            return "exit", self._run_command(argv, self._engine.run)
        except terminal.Replace as replacement:
            return "replace", replacement.argv
        except terminal.HandBack as reason:
            if reason.for_good:
                self._retire_controller()
            return "hand back", None

    def _is_fit(self) -> bool:
        return self._engine.is_clean and _peak_memory() < MOST_GROWTH * self._memory

    def _forget_caller(self) -> None:
        POOL.close_idle(of=lambda identity: identity.startswith(LOCAL_PREFIX))
        self._engine.forget()
        ssh_config.forget()
        os.chdir("/")


def _become_caller(request: dict[str, Any]) -> None:
    if (wanted := request["environment"]) != (present := dict(os.environ)):
        for name in present.keys() - wanted.keys():
            del os.environ[name]
        os.environ.update(wanted.items() - present.items())
        time.tzset()
    os.chdir(request["directory"])
    os.umask(request["umask"])


def _is_alone(listener: threading.Thread) -> bool:
    """A thread that the command has left could speak to the next caller."""
    ours = (threading.current_thread(), listener)
    others = [each for each in threading.enumerate() if each not in ours and each.name != HOUSEKEEPING]
    deadline = time.monotonic() + STRAGGLER_SECONDS
    for thread in others:
        thread.join(max(0, deadline - time.monotonic()))
    return not any(thread.is_alive() for thread in others)


def _peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
