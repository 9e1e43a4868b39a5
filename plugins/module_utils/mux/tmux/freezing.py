"""Every session of a server, exactly enough to make it again."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, field, replace

from ...blueprint import PanePlan, SessionPlan, WindowPlan
from ...errors import NotFound
from ...jobs.record import JOB_ID
from ...model import Launch
from ...processes import DEFINE_TREES
from ...shell import Plan, Reply
from . import layouts
from .every_pane import EveryPane
from .marks import read_mark
from .notes import PANE, SERVER, SESSION, WINDOW, grouped, noted
from .pane import STATUS_FIELDS, exit_code, stored_launch
from .programs import PRINT_GROUPS, Programs, as_one_line, exact_argv, is_shell, started_as
from .screen import output_lines
from .server import Server
from .table import Table, variables
from .typist import still_typed

Row = dict[str, str]
UNKNOWN_STATUS = 255
_FIELDS = {
    **variables("session_id", "session_name", "session_path", "default-shell", SESSION),
    **variables("window_index", "window_name", "window_layout", "window_active", "window_zoomed_flag", WINDOW),
    **variables("automatic-rename", "pane_id", "pane_pid", "pane_active", "pane_current_path", "pane_start_path"),
    **variables("@nx_launch", "@nx_environment", "@nx_mark", "@nx_job", "@nx_pending", "@nx_stopping", PANE),
    **STATUS_FIELDS,
    "start_command": "#{?@nx_launch,,#{pane_start_command}}",
    "server": SERVER,
}


@dataclass(frozen=True)
class FrozenSession:
    plan: SessionPlan
    directory: str  # these two sum up its active pane
    command: str


@dataclass(frozen=True)
class Frozen:
    server: str = ""  # empty when there is none
    sessions: tuple[FrozenSession, ...] = ()


def with_programs(panes: EveryPane, scrollback: bool) -> str:
    """Shell that prints the home, the panes, what runs in them, and their screens."""
    # Without the scrollback, a screen is read only to see if what a restore has typed still stands at the prompt.
    only_typed = "nx_panes=$(nx_tmux list-panes -a -F '#{?@nx_typing,#{pane_id},}')"
    return f"""{DEFINE_TREES}
printf '%s\\n' "$HOME"
{panes.listing}
echo {panes.mark}-trees; nx_trees $nx_pids
{PRINT_GROUPS}
{"" if scrollback else only_typed}
{panes.captures("-S -" if scrollback else "")}
return 0"""


def freeze(server: Server, scrollback: bool) -> Plan[Frozen]:
    table = Table(_FIELDS)
    panes = EveryPane(table)
    script = with_programs(panes, scrollback)

    def parse(reply: Reply) -> Frozen:
        try:
            before, screens = panes.split(server.checked(reply))
        except NotFound:
            return Frozen()
        listing, _, trees = before.partition(f"{panes.mark}-trees\n")
        reader = _Reader(listing.partition("\n")[0].rstrip("/"), Programs(trees), screens, scrollback)
        rows = table.rows(listing)
        return Frozen(rows[0]["server"] if rows else "", tuple(map(reader.session, grouped(rows, "session_id"))))

    return Plan(script, parse, server.setup, seconds=120 if scrollback else 3)


@dataclass(frozen=True)
class _Reader:
    home: str
    programs: Programs
    screens: dict[str, str]
    scrollback: bool
    seen: set[str] = field(default_factory=set)

    def session(self, rows: list[Row]) -> FrozenSession:
        first = rows[0]
        windows = tuple(map(self._window, grouped(rows, "window_index")))
        # `nx new` gives the session its first pane's environment.
        known = noted(SESSION, first) if first[SESSION] else {"environment": windows[0].panes[0].launch.environment}
        plan = SessionPlan(first["session_name"], windows, self._portable(first["session_path"]), **known)
        pane = plan.main_pane
        directory = pane.launch.directory
        command = pane.launch.resume[0] if pane.launch.resume else pane.launch.command_line
        return FrozenSession(
            plan,
            self.home + directory[1:] if directory.startswith("~") else directory,
            command or pane.typed or pane.unread or posixpath.basename(first["default-shell"]),
        )

    def _window(self, rows: list[Row]) -> WindowPlan:
        first = rows[0]
        order = layouts.pane_ids(first["window_layout"])
        return WindowPlan(
            panes=tuple(map(self._pane, sorted(rows, key=lambda row: order.index(row["pane_id"])))),
            name="" if first["automatic-rename"] in ("1", "on") else first["window_name"],
            index=int(first["window_index"]),
            layout=layouts.without_ids(first["window_layout"]),
            focus=first["window_active"] == "1",
            zoomed=first["window_zoomed_flag"] == "1",
            **noted(WINDOW, first),
        )

    def _pane(self, row: Row) -> PanePlan:
        dead, screen = row["pane_dead"] == "1", self.screens.get(row["pane_id"], "")
        pane = PanePlan(focus=row["pane_active"] == "1", **noted(PANE, row))
        if mark := read_mark(row["@nx_mark"]):
            pane = replace(pane, conversation=mark.conversation or pane.conversation)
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
        return self._with_typed(pane, int(row["pane_pid"]))

    def _with_launch(self, pane: PanePlan, row: Row) -> PanePlan:
        here = "" if row["pane_current_path"].endswith(" (deleted)") else row["pane_current_path"]
        launch = stored_launch(row["@nx_launch"], row["@nx_environment"])
        if not launch:
            printed = row["start_command"]
            command, argv = started_as(printed, self.programs.own(int(row["pane_pid"])))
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

    def _with_typed(self, pane: PanePlan, pid: int) -> PanePlan:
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
