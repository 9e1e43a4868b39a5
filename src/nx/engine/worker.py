"""A child of the controller: it becomes the caller, and runs one command or one play."""

import fcntl
import json
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from nx import cli, terminal
from nx.engine import scratch, wire
from nx.engine.in_process import InProcess
from nx.engine.play import NoSuchHost, Play, TaskEvent


def serve(connection: socket.socket, engine: InProcess, status: dict[str, Any], retire: Callable[[], None]) -> None:
    link = wire.Link(connection)
    connection.settimeout(60)
    request = link.receive()
    if "control" in request:
        if request["control"] == "stop":
            retire()
        link.send(status)
        return
    _become_caller(request)
    link.send(os.getpid())
    link.receive()
    connection.settimeout(None)
    _interrupt_when_closed(connection)
    os.register_at_fork(after_in_child=connection.close)
    if "play" in request:
        _run_play(link, engine, Play(**json.loads(request["play"])))
    else:
        _run_command(link, engine, request["argv"], retire)
    signal.signal(signal.SIGIO, signal.SIG_IGN)
    scratch.sweep()


def _run_play(link: wire.Link, engine: InProcess, play: Play) -> None:
    events: list[TaskEvent] = []
    try:
        engine.run(play, events.append)
        link.send(json.dumps({"events": [vars(event) for event in events]}, default=str))
    except NexusError as error:
        pattern = error.pattern if isinstance(error, NoSuchHost) else None
        link.send(json.dumps({"error": error.kind, "message": str(error), "pattern": pattern}))


def _run_command(link: wire.Link, engine: InProcess, argv: list[str], retire: Callable[[], None]) -> None:
    def call(name: str, *arguments: object) -> Any:
        try:
            link.send(["call", name, list(arguments)])
            return link.receive()
        except OSError:  # the client has become ssh or tmux, or was interrupted
            raise SystemExit from None

    for number, descriptor in enumerate(link.descriptors):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    sys.stdout, sys.stderr = (open(each, "w", encoding="utf-8", closefd=False) for each in (1, 2))  # noqa: SIM115
    try:
        ending = ["exit", cli.run(argv, engine.run, terminal.Terminal(call))]
    except terminal.HandBack as reason:
        if reason.for_good:
            retire()
        ending = ["hand back"]
    except Exception:
        traceback.print_exc()
        sys.stderr.flush()
        ending = ["exit", 1]
    os.closerange(0, 3)  # a reader of the caller's output must not wait for this process
    link.send(ending)


def _become_caller(request: dict[str, Any]) -> None:
    os.environ.clear()
    os.environ.update(request["environment"])
    os.chdir(request["directory"])
    os.umask(request["umask"])


def _interrupt_when_closed(connection: socket.socket) -> None:
    """A command whose caller has been killed must not go on."""

    def check(*_: object) -> None:
        try:
            if not connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT):
                signal.signal(signal.SIGIO, signal.SIG_IGN)
                signal.raise_signal(signal.SIGINT)
        except OSError:
            pass

    signal.signal(signal.SIGIO, check)
    fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(connection, fcntl.F_SETFL, fcntl.fcntl(connection, fcntl.F_GETFL) | os.O_ASYNC)
    check()
