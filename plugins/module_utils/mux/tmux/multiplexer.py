"""tmux behind the multiplexer interface."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ...model import Capture, Condition, Launch, Match, PaneView, Session, Waited
from ...shell import Plan
from ...streaming import Follower
from ..base import Listings, Multiplexer
from . import (
    attachment,
    creation,
    following,
    keyboard,
    listing,
    observing,
    removal,
    restarting,
    screen,
    searching,
    sockets,
    waiting,
)
from .server import Server, find, ignore


class Tmux(Multiplexer):
    def __init__(self, server: Server) -> None:
        self.server = server
        self.name = server.mux

    def list_sessions(self) -> Plan[list[Session]]:
        return listing.list_sessions(self.server)

    def list_siblings(self, listed: Collection[str]) -> Plan[Listings] | None:
        return None if self.server.users_own else sockets.list_others(self.server, listed)

    def find(self, name: str) -> Plan[None]:
        return self.server.plan(find(name), ignore)

    def create(self, name: str, launch: Launch, check: bool) -> Plan[bool]:
        return creation.create(self.server, name, launch, check)

    def capture(self, name: str, rows: int, color: bool) -> Plan[Capture]:
        return screen.capture(self.server, name, rows, color)

    def send_text(self, name: str, text: str, enter: bool) -> Plan[None]:
        return keyboard.send_text(self.server, name, text, enter)

    def send_keys(self, name: str, keys: Sequence[str]) -> Plan[None]:
        return keyboard.send_keys(self.server, name, keys)

    def kill(self, name: str) -> Plan[None]:
        return removal.kill(self.server, name)

    def attach(self, name: str, read_only: bool) -> str:
        return attachment.attach(self.server, name, read_only)

    def switch_to(self, name: str, otherwise: str) -> str:
        return attachment.switch_client(self.server, name, otherwise)

    def terminate(self, name: str) -> Plan[list[int]]:
        return removal.terminate(self.server, name)

    def prepare_restart(self, name: str, force: bool) -> Plan[Plan[None]]:
        return restarting.prepare(self.server, name, force)

    def wait(self, name: str, condition: Condition) -> Plan[Waited]:
        return waiting.wait(self.server, name, condition)

    def follow(self, name: str) -> Follower:
        return following.ControlFollower(self.server, name)

    def search(self, pattern: str, ignore_case: bool) -> Plan[list[Match]]:
        return searching.search(self.server, pattern, ignore_case)

    def observe(self) -> Plan[list[PaneView]]:
        return observing.observe(self.server)

    def paste(self, name: str, text: str) -> Plan[None]:
        return keyboard.send_text(self.server, name, text, enter=False, as_paste=True)

    def reap(self, session: Session) -> Plan[bool]:
        return removal.reap(self.server, session)
