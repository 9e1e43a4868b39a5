"""Following sessions' output to its end, across lost links."""

import json
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import Protocol

import click
from rich.cells import set_cell_size

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, NotFound, ReplyLost, Unreachable
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import multiplexer
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from ansible_collections.nexus.fleet.plugins.module_utils.streaming import Exited, Follower, LastWords, Scrollback
from nx import output
from nx.address import Address
from nx.live.channel import Channel
from nx.live.lines import LineAssembler
from nx.live.link import Link
from nx.live.refill import Delivered
from nx.live.threads import as_they_end

_COLORS = ("cyan", "green", "yellow", "magenta", "blue")


class Sink(Protocol):
    def lines(self, address: Address, lines: Sequence[str], partial: str = "") -> None: ...

    def gap(self, address: Address, what: str) -> None: ...


class Printer:
    """Whole lines from many threads. A terminal also shows the line that is still being written."""

    def __init__(self, prefixed: Sequence[Address], as_json: bool = False) -> None:
        self._prefixes = {
            address: output.colored(output.printable(str(address)), _COLORS[number % len(_COLORS)]) + " | "
            for number, address in enumerate(prefixed)
        }
        self._as_json, self._live = as_json, sys.stdout.isatty() and not as_json
        self._lock = threading.Lock()
        self._erase = ""

    def lines(self, address: Address, lines: Sequence[str], partial: str = "") -> None:
        prefix = self._prefixes.get(address, "")
        if self._as_json:
            lines = [json.dumps({"node": address.node, "name": address.name, "line": line}) for line in lines]
        elif prefix:
            lines = [prefix + line for line in lines]
        text = "\n".join([*lines, ""])
        with self._lock:
            text, self._erase = self._erase + text + "\x1b[0m" * ("\x1b" in text), ""
            if self._live and partial:
                # On one row, so that it can be erased again.
                shown = click.unstyle(prefix + partial).expandtabs()
                text += set_cell_size(shown, (os.get_terminal_size(1).columns or 80) - 1).rstrip()
                self._erase = "\r\x1b[K"
            _write(text)

    def gap(self, address: Address, what: str) -> None:
        with self._lock:
            _write(self._erase)
            self._erase = ""
            output.note(f"--- {address}: {what} ---")


def _write(text: str) -> None:
    """Past sys.stdout, whose lock a thread that waits on a full pipe would hold when nx wants to leave."""
    data = memoryview(text.encode())
    while data:
        data = data[os.write(1, data) :]


class _Following:
    def __init__(self, address: Address, printer: Sink, recent: int | None, color: bool) -> None:
        self._address, self._printer, self._recent, self._color = address, printer, recent, color
        self._follower: Follower | None = None
        self._assembler: LineAssembler | None = None
        self._delivered = Delivered()

    def to_the_end(self, link: Link, patience: float | None) -> Exited:
        try:
            return link.persist(self._attach, self._mark_gap, patience)
        except NotFound:
            if self._assembler is None:
                raise
            raise Vanished("The session vanished") from None
        finally:
            if self._assembler and not link.closed.is_set():
                self._deliver([self._assembler.partial] if self._assembler.partial else [])

    def _attach(self, node: Node, channel: Channel) -> Exited:
        self._follower = self._follower or multiplexer(node.settings, self._address.mux).follow(self._address.name)
        rows = 0 if self._assembler or self._recent is None else 10 * self._recent + 1
        for event in self._follower.events(channel, rows, self._color):
            if isinstance(event, Exited):
                return event
            if isinstance(event, Scrollback):
                self._assembler, lines = self._start(event), self._unseen(event.lines)
                self._deliver(lines, event.partial)
            elif isinstance(event, LastWords):
                if rest := self._delivered.continuation(event.lines):
                    self._assembler = LineAssembler(self._color)
                    self._deliver(rest)
            elif self._assembler:
                self._deliver(self._assembler.feed(event), self._assembler.partial)
        # The client was detached, or its session has gone: the next attempt tells which.
        raise _Detached("tmux detached the follower")

    def _start(self, scrollback: Scrollback) -> LineAssembler:
        return LineAssembler(self._color, scrollback.partial, scrollback.column, scrollback.full_screen)

    def _unseen(self, lines: Sequence[str]) -> Sequence[str]:
        if self._assembler is None:
            skipped = 0 if self._recent is None else max(0, len(lines) - self._recent)
            self._delivered.add(lines[:skipped])
            return lines[skipped:]
        rest = self._delivered.continuation(lines)
        if rest is None:
            self._printer.gap(self._address, "reconnected; some lines have left the scrollback and are missing")
            self._delivered = Delivered()
            return lines
        self._printer.gap(self._address, "reconnected; the gap is filled from the scrollback")
        return rest

    def _deliver(self, lines: Sequence[str], partial: str = "") -> None:
        self._delivered.add(lines)
        self._printer.lines(self._address, lines, partial)

    def _mark_gap(self, error: Unreachable) -> None:
        if not isinstance(error, _Detached):
            self._printer.gap(self._address, f"gap: {error}; reconnecting")


class _Detached(ReplyLost):
    pass


class Vanished(NotFound):
    """The session was removed while it was being followed."""


def follow(
    links: dict[str, Link],
    addresses: Sequence[Address],
    printer: Sink,
    *,
    recent: int | None = None,
    color: bool = False,
    patience: float | None = None,
    timeout: float | None = None,
) -> Iterator[tuple[Address, Exited | NexusError]]:
    """Print the `recent` lines (None: all) and the stream of each session. Each result comes as its session ends."""

    def one(address: Address) -> Exited:
        return _Following(address, printer, recent, color).to_the_end(links[address.node], patience)

    return as_they_end(one, addresses, timeout)
