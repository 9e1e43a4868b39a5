"""tmux behind the multiplexer interface."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ...jobs.source import Look, Scrollback, Source
from ...jobs.state import Pane, ServerState
from ...model import DEFAULT_GRACE, Capture, Created, Launch, Match, PaneView, Session, Start
from ...node import Node
from ...shell import Plan
from ..base import Listings, Multiplexer, Results
from . import attachment, creation, keyboard, listing, observing, removal, restarting, screen, searching, sockets, state
from .server import Server, find, ignore


class Tmux(Multiplexer):
    def __init__(self, server: Server) -> None:
        self.server = server
        self.name = server.mux

    def list_sessions(self, history: bool = False) -> Plan[list[Session]]:
        return listing.list_sessions(self.server, history)

    def list_siblings(self, listed: Collection[str]) -> Plan[Listings] | None:
        return None if self.server.users_own else sockets.list_others(self.server, listed)

    def find(self, name: str) -> Plan[None]:
        return self.server.plan(find(name), ignore)

    def create(
        self, node: Node, names: Sequence[str], launch: Launch, start: Start, check: bool
    ) -> Results[Created | None]:
        return creation.create(node, self.server, names, launch, start, check)

    def capture(self, name: str, rows: int, color: bool) -> Plan[Capture]:
        return screen.capture(self.server, name, rows, color)

    def screen(self, name: str, color: bool) -> Plan[list[str]]:
        return screen.visible(self.server, name, color)

    def send_text(self, name: str, text: str, enter: bool) -> Plan[None]:
        return keyboard.send_text(self.server, name, text, enter)

    def send_keys(self, name: str, keys: Sequence[str]) -> Plan[None]:
        return keyboard.send_keys(self.server, name, keys)

    def kill(self, node: Node, names: Sequence[str], grace: float | None, check: bool) -> Results[None]:
        return removal.kill(node, self.server, names, DEFAULT_GRACE if grace is None else grace, check)

    def attach(self, name: str, read_only: bool) -> str:
        return attachment.attach(self.server, name, read_only)

    def switch_to(self, name: str, otherwise: str) -> str:
        return attachment.switch_client(self.server, name, otherwise)

    def restart(self, node: Node, names: Sequence[str], force: bool, grace: float, check: bool) -> Results[None]:
        return restarting.restart(node, self.server, names, force, grace, check)

    def source(self, what: str) -> Source:
        return _Source(self.server)

    def search(self, pattern: str, ignore_case: bool) -> Plan[list[Match]]:
        return searching.search(self.server, pattern, ignore_case)

    def observe(self) -> Plan[list[PaneView]]:
        return observing.observe(self.server)

    def paste(self, name: str, text: str) -> Plan[None]:
        return keyboard.send_text(self.server, name, text, enter=False, as_paste=True)

    def reap(self, node: Node, sessions: Sequence[Session]) -> Results[bool]:
        return removal.reap(node, self.server, sessions)


@dataclass(frozen=True)
class _Source:
    server: Server

    def state(self, jobs: Collection[str] = (), history: bool = False) -> Plan[ServerState]:
        return state.read_state(self.server, jobs, history)

    def look(
        self, files: Sequence[str], seen: str = "", pause: float = 0, count: int = 1, quiet: bool = False
    ) -> Plan[Look | None]:
        return state.look(self.server, files, seen, pause, count, quiet)

    def scrollback(self, server: str, pane: str, rows: int | None, color: bool) -> Plan[Scrollback]:
        return screen.scrollback(self.server, server, pane, rows, color)

    def echoes(self, pane: Pane) -> Plan[int | None]:
        return screen.echoes(self.server, pane)
