"""What a server has now, as far as a workspace needs to know."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...errors import NotFound
from ...shell import Plan, Reply
from .every_pane import EveryPane
from .freezing import with_programs
from .notes import PANE, SERVER, SESSION, WINDOW, grouped, noted
from .pane import stored_launch
from .programs import Programs
from .server import Server
from .table import Table, variables
from .typist import still_typed

_FIELDS = {
    **variables("session_id", "session_name", "window_id", "window_name", "window_index", "window_active"),
    **variables("pane_id", "pane_index", "pane_active", "pane_dead", SESSION, WINDOW, PANE),
    **variables("pane_pid", "@nx_launch", "@nx_job", "@nx_typing", "@nx_pending", "@nx_revision"),
    "server": SERVER,
}


@dataclass(frozen=True)
class LivePane:
    id: str
    index: int
    active: bool
    dead: bool
    digest: str  # empty if no workspace made it
    job: str
    command_line: str
    at_prompt: bool
    unrun: str  # if its workspace commands are still to be typed, the name by which that is claimed


@dataclass(frozen=True)
class LiveWindow:
    id: str
    name: str
    active: bool
    key: str  # empty if no workspace made it
    digest: str
    panes: tuple[LivePane, ...]


@dataclass(frozen=True)
class LiveSession:
    id: str
    owner: str
    options: dict[str, str]
    windows: tuple[LiveWindow, ...]
    revision: int  # how often `apply` has changed it

    @property
    def panes(self) -> list[LivePane]:
        return [pane for window in self.windows for pane in window.panes]


@dataclass(frozen=True)
class Census:
    server: str = ""
    sessions: dict[str, LiveSession] = field(default_factory=dict)


def census(server: Server) -> Plan[Census]:
    table = Table(_FIELDS)
    panes = EveryPane(table)

    def parse(reply: Reply) -> Census:
        try:
            before, screens = panes.split(server.checked(reply))
        except NotFound:
            return Census()
        listing, _, trees = before.partition(f"{panes.mark}-trees\n")
        rows, programs = table.rows(listing), Programs(trees)
        live = {row["pane_id"]: _pane(row, programs, screens.get(row["pane_id"], "")) for row in rows}
        sessions = {each[0]["session_name"]: _session(each, live) for each in grouped(rows, "session_id")}
        return Census(rows[0]["server"] if rows else "", sessions)

    return Plan(with_programs(panes, scrollback=False), parse, server.setup, seconds=3)


def _session(rows: list[dict[str, str]], panes: dict[str, LivePane]) -> LiveSession:
    first, known = rows[0], noted(SESSION, rows[0])
    windows = tuple(_window(each, panes) for each in grouped(rows, "window_index"))
    revision = int(first["@nx_revision"]) if first["@nx_revision"].isdecimal() else 0
    return LiveSession(first["session_id"], known.get("owner", ""), known.get("options", {}), windows, revision)


def _window(rows: list[dict[str, str]], panes: dict[str, LivePane]) -> LiveWindow:
    first, known = rows[0], noted(WINDOW, rows[0])
    return LiveWindow(
        id=first["window_id"],
        name=first["window_name"],
        active=first["window_active"] == "1",
        key=known.get("key", ""),
        digest=known.get("digest", ""),
        panes=tuple(panes[row["pane_id"]] for row in rows),
    )


def _pane(row: dict[str, str], programs: Programs, screen: str) -> LivePane:
    known, launch = noted(PANE, row), stored_launch(row["@nx_launch"])
    unrun = still_typed(known["typed"], screen) if "typed" in known else row["@nx_pending"]
    return LivePane(
        id=row["pane_id"],
        index=int(row["pane_index"]),
        active=row["pane_active"] == "1",
        dead=row["pane_dead"] == "1",
        digest=known.get("digest", ""),
        job=row["@nx_job"],
        command_line=launch.command_line if launch else "",
        at_prompt=programs.is_at_prompt(int(row["pane_pid"])),
        unrun=row["@nx_typing"] if unrun else "",
    )
