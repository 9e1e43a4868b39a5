"""What a server has now, as far as a workspace needs to know."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...errors import NotFound
from ...shell import Plan, Reply
from .notes import PANE, SERVER, SESSION, WINDOW, grouped, noted
from .server import Server
from .table import Table, variables

_FIELDS = {
    **variables("session_id", "session_name", "window_id", "window_name", "window_index", "window_active"),
    **variables("pane_id", "pane_index", "pane_active", "pane_dead", SESSION, WINDOW, PANE),
    "server": SERVER,
}


@dataclass(frozen=True)
class LivePane:
    id: str
    index: int
    active: bool
    dead: bool
    digest: str  # empty if no workspace made it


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


@dataclass(frozen=True)
class Census:
    server: str = ""
    sessions: dict[str, LiveSession] = field(default_factory=dict)


def census(server: Server) -> Plan[Census]:
    table = Table(_FIELDS)

    def parse(reply: Reply) -> Census:
        try:
            rows = table.rows(server.checked(reply))
        except NotFound:
            return Census()
        sessions = {each[0]["session_name"]: _session(each) for each in grouped(rows, "session_id")}
        return Census(rows[0]["server"] if rows else "", sessions)

    return Plan(f"nx_read list-panes -a -F {table.argument} && printf '%s\\n' \"$nx_answer\"", parse, server.setup)


def _session(rows: list[dict[str, str]]) -> LiveSession:
    known, windows = noted(SESSION, rows[0]), tuple(map(_window, grouped(rows, "window_index")))
    return LiveSession(rows[0]["session_id"], known.get("owner", ""), known.get("options", {}), windows)


def _window(rows: list[dict[str, str]]) -> LiveWindow:
    first, known = rows[0], noted(WINDOW, rows[0])
    panes = tuple(
        LivePane(
            row["pane_id"],
            int(row["pane_index"]),
            row["pane_active"] == "1",
            row["pane_dead"] == "1",
            noted(PANE, row).get("digest", ""),
        )
        for row in rows
    )
    active = first["window_active"] == "1"
    return LiveWindow(
        first["window_id"], first["window_name"], active, known.get("key", ""), known.get("digest", ""), panes
    )
