"""The sessions of a server."""

from __future__ import annotations

import re

from ...errors import NotFound
from ...model import EXITED, RUNNING, Session, timestamp, worst_exit_code
from ...shell import Plan, Reply
from .pane import STATUS_FIELDS, exit_code, stored_launch
from .server import COLLECT_STATUSES, Server
from .table import Table, variables

_FIELDS = {
    **variables("session_id", "session_name", "session_created", "session_windows", "window_activity"),
    **variables("pane_current_path", "pane_current_command", "@nx_launch"),
    **STATUS_FIELDS,
    "active": "#{window_active}#{pane_active}",
    "start_command": "#{?@nx_launch,,#{pane_start_command}}",
    "start_path": "#{?pane_dead,#{?pane_start_path,#{pane_start_path},#{session_path}},}",
}


def list_sessions(server: Server) -> Plan[list[Session]]:
    panes, clients = Table(_FIELDS), Table(variables("session_id", "client_control_mode"))
    script = (
        f"nx_read {COLLECT_STATUSES} \\; list-panes -a -F {panes.argument} \\; list-clients -F {clients.argument}"
        ' && printf \'%s\\n\' "$HOME" "$nx_answer"'
    )

    def parse(reply: Reply) -> list[Session]:
        try:
            output = server.checked(reply)
        except NotFound:
            return []
        home = output.partition("\n")[0]
        # A follower of the output is a client too, but nobody is attached.
        attached = {row["session_id"] for row in clients.rows(output) if row["client_control_mode"] != "1"}
        by_session: dict[str, list[dict[str, str]]] = {}
        for row in panes.rows(output):
            by_session.setdefault(row["session_id"], []).append(row)
        return [_session(server.mux, rows, home, key in attached) for key, rows in by_session.items()]

    return Plan(script, parse, server.setup)


def _session(mux: str, panes: list[dict[str, str]], home: str, attached: bool) -> Session:
    pane = next((pane for pane in panes if pane["active"] == "11"), panes[0])
    exited = all(pane["pane_dead"] == "1" for pane in panes)
    code = worst_exit_code([exit_code(pane) for pane in panes]) if exited else None
    if code:  # show the command that failed
        pane = next(each for each in (pane, *panes) if exit_code(each) == code)
    launch = stored_launch(pane["@nx_launch"])
    command_line = launch.command_line if launch else _plain_start_command(pane["start_command"])
    if launch and launch.resume:  # the rest is an agent's hooks and prompt
        command_line = launch.resume[0]
    command, directory = pane["pane_current_command"], pane["pane_current_path"]
    # Of a pane that is starting or dead, tmux knows only the launcher.
    if launch and (pane["pane_dead"] == "1" or command in ("sh", "tmux")):
        words = launch.argv or launch.command.split()
        command = words[0].rpartition("/")[2] if words else command
    if launch and not directory:
        inside_home = re.sub("^~(/|$)", "", launch.directory)
        directory = launch.directory if launch.directory.startswith("/") else f"{home}/{inside_home}".rstrip("/")
    return Session(
        name=pane["session_name"],
        mux=mux,
        directory=directory or pane["start_path"] or None,
        command=command,
        status=EXITED if exited else RUNNING,
        exit_code=code,
        windows=int(pane["session_windows"]),
        attached=attached,
        command_line=command_line or None,
        created=timestamp(int(pane["session_created"])),
        last_output=timestamp(max(int(pane["window_activity"]) for pane in panes)),
    )


def _plain_start_command(printed: str) -> str:
    """Each version quotes it differently, so take it only where no quoting is in doubt."""
    found = re.fullmatch(r'"([^"\\]*)"|([^"\'\\]*)', printed)
    return (found[1] or found[2] or "") if found else ""
