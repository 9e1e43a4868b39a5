"""What a server has now, as far as a workspace needs to know."""

from __future__ import annotations

from ....errors import NotFound
from ....shell import Plan, Reply
from ....workspace.live import LivePane, LiveSession, LiveState, LiveWindow
from ..formats import Row, grouped, variables
from ..panes.every_pane import EveryPane
from ..panes.options import stored_launch
from ..panes.programs import Programs
from ..server import SERVER, Server
from .metadata import PANE, SESSION, WINDOW, noted
from .typing import still_typed

_FIELDS = {
    **variables("session_id", "session_name", "window_id", "window_name", "window_index", "window_active"),
    **variables("pane_id", "pane_index", "pane_active", "pane_dead", SESSION, WINDOW, PANE),
    **variables("pane_pid", "@nx_launch", "@nx_job", "@nx_typing", "@nx_pending", "@nx_revision"),
    "server": SERVER,
}


def live_state(server: Server) -> Plan[LiveState]:
    panes = EveryPane(_FIELDS)

    def parse(reply: Reply) -> LiveState:
        try:
            found = panes.parse(server.checked(reply))
        except NotFound:
            return LiveState()
        rows, programs = found.rows, Programs(found.trees)
        live = {row["pane_id"]: _pane(row, programs, found.screens.get(row["pane_id"], "")) for row in rows}
        sessions = {each[0]["session_name"]: _session(each, live) for each in grouped(rows, "session_id")}
        return LiveState(rows[0]["server"] if rows else "", sessions)

    return Plan(panes.call("nx_describe_panes", False), parse, server.setup, seconds=3)


def _session(rows: list[Row], panes: dict[str, LivePane]) -> LiveSession:
    first, known = rows[0], noted(SESSION, rows[0])
    windows = tuple(_window(each, panes) for each in grouped(rows, "window_index"))
    revision = int(first["@nx_revision"]) if first["@nx_revision"].isdecimal() else 0
    return LiveSession(first["session_id"], known.get("owner", ""), known.get("options", {}), windows, revision)


def _window(rows: list[Row], panes: dict[str, LivePane]) -> LiveWindow:
    first, known = rows[0], noted(WINDOW, rows[0])
    return LiveWindow(
        id=first["window_id"],
        name=first["window_name"],
        active=first["window_active"] == "1",
        key=known.get("key", ""),
        digest=known.get("digest", ""),
        panes=tuple(panes[row["pane_id"]] for row in rows),
    )


def _pane(row: Row, programs: Programs, screen: str) -> LivePane:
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
        at_prompt=bool(row["pane_pid"]) and programs.is_at_prompt(int(row["pane_pid"])),
        unrun=row["@nx_typing"] if unrun else "",
    )
