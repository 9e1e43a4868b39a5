"""Every session of a server, exactly enough to make it again."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, field, replace

from ....errors import NotFound
from ....jobs.record import JOB_ID
from ....model import Launch
from ....processes import is_shell
from ....shell import Plan, Reply
from ....workspace.live import ServerSnapshot, SessionSnapshot
from ....workspace.spec import PaneSpec, SessionSpec, WindowSpec
from ..capture import output_lines
from ..formats import Row, grouped, variables
from ..panes.agent_hook import conversation_in
from ..panes.every_pane import EveryPane
from ..panes.options import STATUS_FIELDS, exit_code, stored_launch
from ..panes.programs import Programs, as_one_line, exact_argv, started_as
from ..server import SERVER, Server
from . import layouts
from .metadata import PANE, SESSION, WINDOW, noted
from .typing import still_typed

UNKNOWN_STATUS = 255
_FIELDS = {
    **variables("session_id", "session_name", "session_path", "default-shell", SESSION),
    **variables("window_index", "window_name", "window_layout", "window_active", "window_zoomed_flag", WINDOW),
    **variables("automatic-rename", "pane_id", "pane_pid", "pane_active", "pane_current_path", "pane_start_path"),
    **variables("@nx_launch", "@nx_environment", "@nx_mark", "@nx_job", "@nx_pending", "@nx_stopping", PANE),
    **variables("pane_floating_flag"),
    **STATUS_FIELDS,
    "start_command": "#{?@nx_launch,,#{pane_start_command}}",
    "server": SERVER,
}


def snapshot(server: Server, scrollback: bool) -> Plan[ServerSnapshot]:
    panes = EveryPane(_FIELDS)
    script = panes.call("nx_describe_panes", scrollback)

    def parse(reply: Reply) -> ServerSnapshot:
        try:
            found = panes.parse(server.checked(reply))
        except NotFound:
            return ServerSnapshot()
        reader = _SessionReader(found.first_line.rstrip("/"), Programs(found.trees), found.screens, scrollback)
        sessions = tuple(map(reader.session, grouped(found.rows, "session_id")))
        return ServerSnapshot(found.rows[0]["server"] if sessions else "", sessions)

    return Plan(script, parse, server.setup, seconds=120 if scrollback else 3)


@dataclass(frozen=True)
class _SessionReader:
    home: str
    programs: Programs
    screens: dict[str, str]
    scrollback: bool
    seen: set[str] = field(default_factory=set)

    def session(self, rows: list[Row]) -> SessionSnapshot:
        first = rows[0]
        windows = tuple(map(self._window, grouped(rows, "window_index")))
        # `nx new` gives the session its first pane's environment.
        known = noted(SESSION, first) if first[SESSION] else {"environment": windows[0].panes[0].launch.environment}
        spec = SessionSpec(first["session_name"], windows, self._portable(first["session_path"]), **known)
        pane = spec.main_pane
        directory = pane.launch.directory
        command = pane.launch.resume[0] if pane.launch.resume else pane.launch.command_line
        return SessionSnapshot(
            spec,
            self.home + directory[1:] if directory.startswith("~") else directory,
            command or pane.typed or pane.unread or posixpath.basename(first["default-shell"]),
        )

    def _window(self, rows: list[Row]) -> WindowSpec:
        first = rows[0]
        if any(row["pane_floating_flag"] == "1" for row in rows):  # no layout that can be stored brings those back
            layout, order = "tiled", [row["pane_id"] for row in rows]
        else:
            layout = layouts.classic(first["window_layout"])
            order = layouts.pane_ids(layout)
        return WindowSpec(
            panes=tuple(map(self._pane, sorted(rows, key=lambda row: order.index(row["pane_id"])))),
            name="" if first["automatic-rename"] in ("1", "on") else first["window_name"],
            index=int(first["window_index"]),
            layout=layouts.without_ids(layout),
            focus=first["window_active"] == "1",
            zoomed=first["window_zoomed_flag"] == "1",
            **noted(WINDOW, first),
        )

    def _pane(self, row: Row) -> PaneSpec:
        dead, screen = row["pane_dead"] == "1", self.screens.get(row["pane_id"], "")
        pane = PaneSpec(focus=row["pane_active"] == "1", **noted(PANE, row))
        pane = replace(pane, conversation=conversation_in(row["@nx_mark"]) or pane.conversation)
        if self.scrollback:
            pane = replace(pane, scrollback="\n".join(output_lines(screen, dead)))
        job = row["@nx_job"] if JOB_ID.fullmatch(row["@nx_job"]) and row["pane_id"] not in self.seen else ""
        pane = replace(pane, job=job, pending=bool(row["@nx_pending"]) and not pane.typed)
        if dead or not still_typed(pane.typed, screen):
            pane = replace(pane, typed="")
        pane = self._with_launch(pane, row)
        seen = row["pane_id"] in self.seen
        self.seen.add(row["pane_id"])
        # What `kill` or `restart` has stopped did not finish.
        if (dead or row["@nx_status"]) and not row["@nx_stopping"]:
            code = exit_code(row)
            return replace(pane, exit_code=UNKNOWN_STATUS if code is None else code)
        if seen and pane.launch.command_line:  # in a linked window: its job must run only once
            return replace(pane, launch=Launch(directory=pane.launch.directory), typed=pane.launch.command_line)
        return self._with_typed(pane, int(row["pane_pid"])) if row["pane_pid"] else pane

    def _with_launch(self, pane: PaneSpec, row: Row) -> PaneSpec:
        here = "" if row["pane_current_path"].endswith(" (deleted)") else row["pane_current_path"]
        launch = stored_launch(row["@nx_launch"], row["@nx_environment"])
        if not launch:
            printed = row["start_command"]
            process = self.programs.own(int(row["pane_pid"])) if row["pane_pid"] else None
            command, argv = started_as(printed, process)
            if (command or " ".join(argv)).startswith("-"):
                command, argv = "", ()
            if printed and not (command or argv):
                pane = replace(pane, unread=printed)
            started_in = row["pane_start_path"] if row["pane_start_path"].startswith("/") else ""
            launch = Launch(command, argv, self._portable(started_in or here or row["session_path"]))
        # A command is run again where it was started, and a shell comes back where it stands.
        if here and (not launch.command_line or is_shell(launch.command_line.split())):
            launch = replace(launch, directory=self._portable(here))
        return replace(pane, launch=launch)

    def _with_typed(self, pane: PaneSpec, pid: int) -> PaneSpec:
        job, own = self.programs.typed(pid, not pane.launch.command_line), self.programs.own(pid)
        if not job and own and not (pane.launch.command_line or pane.unread or is_shell(own.line.split()[:1])):
            job = [own]  # the shell has become the program, by `exec`
        argvs = [exact_argv(process) for process in job]
        if not job:
            return pane
        if None in argvs:
            return replace(pane, typed="", unread=" | ".join(process.line.strip() for process in job))
        return replace(pane, typed=" | ".join(as_one_line(argv or ()) for argv in argvs), unread="")

    def _portable(self, directory: str) -> str:
        """From `~` where it can be, so that it holds on another node too."""
        tidy = posixpath.normpath(directory)
        if not tidy.startswith("/"):
            return "~"
        return "~" + tidy[len(self.home) :] if self.home and f"{tidy}/".startswith(f"{self.home}/") else tidy
