"""Running a session's command again."""

from __future__ import annotations

from ...errors import NexusError
from ...model import RESTART_NOTICE
from ...shell import Plan, quote_path
from .creation import spawn, spawning
from .pane import stored_launch
from .server import Server, find, ignore, panes_of
from .startup import source
from .table import Table, variables

_FIELDS = variables("pid", "pane_id", "pane_dead", "window_panes", "pane_width", "pane_height", "@nx_launch")
_NO_DIRECTORY = 4


def prepare(server: Server, name: str, force: bool) -> Plan[Plan[None]]:
    table = Table({**_FIELDS, **variables("@nx_environment")})

    def parse(output: str) -> Plan[None]:
        panes = table.rows(output)
        if not force and any(pane["pane_dead"] != "1" for pane in panes):
            raise NexusError("It is still running. To stop it first, add --force")
        return _respawn(server, panes, force)

    script = f"{find(name)} && {panes_of(name, table.argument)} && printf '%s\\n' \"$nx_answer\""
    return server.plan(script, parse)


def _respawn(server: Server, panes: list[dict[str, str]], force: bool) -> Plan[None]:
    # Pane ids repeat on another server.
    checks = [f"[ \"$(nx_tmux display-message -p '#{{pid}}')\" = {int(panes[0]['pid'])} ] || return 3"]
    lines = []
    for pane in panes:
        target = f'"{pane["pane_id"]}"'
        command = f"respawn-pane {'-k ' * force}-t {target}"
        launch = stored_launch(pane["@nx_launch"], pane["@nx_environment"])
        if launch:
            directory = quote_path(launch.directory)
            checks.append(f"[ -d {directory} ] || {{ printf '%s is gone' {directory}; return {_NO_DIRECTORY}; }}")
        commands = spawn(server, command, target, launch, RESTART_NOTICE) if launch else [command]
        if pane["window_panes"] == "1":
            # Respawning wipes the screen, so push the last run's end into the history first.
            size = f"-x {pane['pane_width']} -y {pane['pane_height']}"
            lines.append(f"resize-window -t {target} -y 1")
            lines.append(" ; ".join(commands))
            lines.append(f"resize-window -t {target} {size} ; set-option -wu -t {target} window-size")
        else:
            lines.append(" ; ".join(commands))
    return server.plan("\n".join([*checks, source(spawning(lines))]), ignore, changes=True)
