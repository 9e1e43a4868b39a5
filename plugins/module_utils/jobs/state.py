"""What a server has now: its panes, and the records of the jobs that have none."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from ..errors import Invalid, NexusError, NotFound
from ..model import QUEUED, Launch, PaneView
from .record import Record

_PANE_ADDRESS = re.compile(r"(?P<window>[^.:;$@%={}!^+*-][^.:;]*)(?:\.(?P<pane>\d+))?")


class KnownPane(str):
    """NAME:WINDOW.PANE of a pane that nx has found. Since tmux 3.7a a session may have such a name, and would win."""


@dataclass(frozen=True)
class Pane:
    """As one session shows it. The pane of a linked window has a `Pane` in each of its sessions."""

    id: str
    pid: int  # of its last run; 0 if that has ended and the multiplexer no longer tells
    session_id: str
    session: str
    window: int
    window_name: str
    index: int
    window_active: bool
    active: bool  # in its window
    dead: bool
    exit_code: int | None
    settled: bool  # it is dead, and all of its output and its status are in place
    launch: Launch | None  # None if nx did not start it
    job: str
    restarts: int  # by its policy
    stopping: str  # kill or restart, once that has signalled it
    unrecorded: str  # the streams of which something did not reach the record
    full_screen: bool
    size: tuple[int, int] | None  # if it was read for changes
    signature: str  # changes whenever the above may have
    details: Mapping[str, str] = field(repr=False)  # for the multiplexer's own use


P = TypeVar("P", Pane, PaneView)


@dataclass(frozen=True)
class Selection:
    """What a name means: panes, or else the records of a session that went down with its server."""

    panes: list[Pane]
    records: list[Record]
    whole_session: bool = True

    @property
    def subjects(self) -> list[Pane | Record]:
        return [*self.panes, *self.records]

    @property
    def main(self) -> Pane | Record:
        if not self.panes:
            return self.records[0]
        return next((pane for pane in self.panes if pane.window_active and pane.active), self.panes[0])


@dataclass(frozen=True)
class ServerState:
    home: str
    directory: str  # of its records
    server: str  # PID-START; empty if none runs
    panes: list[Pane]
    records: dict[str, Record]
    screens: dict[str, str] = field(default_factory=dict)  # the ends of the panes' output by id, and the `now` of that

    @cached_property
    def sessions(self) -> dict[str, list[Pane]]:
        by_name: dict[str, list[Pane]] = {}
        for pane in self.panes:
            by_name.setdefault(pane.session, []).append(pane)
        return by_name

    @cached_property
    def panes_by_id(self) -> dict[str, Pane]:
        return {pane.id: pane for pane in self.panes}

    @cached_property
    def panes_by_job(self) -> dict[str, Pane]:
        return {pane.job: pane for pane in self.panes if pane.job}

    @cached_property
    def orphans(self) -> dict[str, list[Record]]:
        """By name, the jobs that nobody has removed and that have no pane: they are queued, or their server has gone
        or has lost its socket to this one."""
        by_name: dict[str, list[Record]] = {}
        for record in self.records.values():
            listed = record.has_begun and not record.removed
            if listed and record.id not in self.panes_by_job and not self._has_its_server(record):
                by_name.setdefault(record.name, []).append(record)
        return by_name

    @cached_property
    def queued(self) -> list[Record]:
        return [record for each in self.orphans.values() for record in each if record.status == QUEUED]

    @cached_property
    def to_start(self) -> list[Record]:
        """Those that the node starts by itself, now or later."""
        return [*self.queued, *(record for each in self.orphans.values() for record in each if record.is_revived)]

    def _has_its_server(self, record: Record) -> bool:
        """Then its pane was made just after the list, or closed just before it."""
        return "server" in record.alive and self.server.partition("-")[0] in ("", str(record.pid("server")))

    def select_each(self, names: Iterable[str]) -> tuple[dict[str, Selection], dict[str, NexusError]]:
        """All are resolved before any is acted on, since removing a pane renumbers the others."""
        found, errors = {}, {}
        for name in names:
            try:
                found[name] = self.select(name)
            except NexusError as error:
                errors[name] = error
        return found, errors

    def select(self, name: str) -> Selection:
        """NAME or NAME:WINDOW.PANE, exactly."""
        if name in self.sessions:
            return Selection(self.sessions[name], [])
        if name in self.orphans:
            return Selection([], self.orphans[name])
        _, window, index = split_pane_address(name)
        found = [pane for pane in panes_named(self.panes, name) if index or pane.active]
        if not window or len(found) != 1:
            raise NotFound("Session not found")
        return Selection(found, [], whole_session=False)


def panes_named(panes: Sequence[P], name: str) -> list[P]:
    """Those of NAME, of NAME:WINDOW or of NAME:WINDOW.PANE. A window's index comes before its name."""
    if not isinstance(name, KnownPane) and (whole := [pane for pane in panes if pane.session == name]):
        return whole
    session, window, index = split_pane_address(name)
    found = [pane for pane in panes if pane.session == session]
    if window:
        by_index = [pane for pane in found if str(pane.window) == window]
        found = by_index or [pane for pane in found if pane.window_name == window]
    return [pane for pane in found if not index or pane.index == int(index)]


def job_of(subject: Pane | Record) -> str:
    return subject.job if isinstance(subject, Pane) else subject.id


def split_pane_address(name: str) -> tuple[str, str, str]:
    """The session, the window and the pane of NAME:WINDOW.PANE. Those that are not given are empty."""
    session, colon, rest = name.partition(":")
    if not colon:
        return session, "", ""
    found = _PANE_ADDRESS.fullmatch(rest)
    if not found:
        raise Invalid(f"'{name}' does not name a pane. Write NAME:WINDOW.PANE, such as {session}:0.1.")
    return session, found["window"], found["pane"] or ""
