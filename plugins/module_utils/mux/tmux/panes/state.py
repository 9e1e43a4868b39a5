"""Reading a server's panes and records: in full, or as the light look that a follower repeats."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from ....errors import NexusError
from ....follow.source import QUEUE_CHANGES, Look, Position
from ....jobs.record import JOB_ID, parse_records
from ....jobs.state import Pane, ServerState
from ....shell import Plan, call, quote_path, token
from ..formats import Table, variables
from ..server import SERVER, Server
from ..workspace.metadata import PANE
from . import activity
from .options import PANE_PID, STATUS_FIELDS, SUPERVISED, exit_code, stored_launch

_SIGNATURE = "#{pid}:" + PANE_PID + ":#{pane_dead}#{pane_dead_status}#{@nx_unrecorded}"
_FIELDS = {
    **variables("session_id", "session_name", "session_created", "session_windows", "session_attached"),
    **variables("window_index", "window_name", "window_active", "window_activity"),
    **variables("pane_id", "pane_index", "pane_active", "pane_current_path", "pane_current_command"),
    **variables("alternate_on", "@nx_launch", "@nx_job", "@nx_stopping", "@nx_unrecorded", "@nx_restarts"),
    **STATUS_FIELDS,
    "pane_pid": PANE_PID,
    "server": SERVER,
    "signature": _SIGNATURE,
    "start_command": "#{?@nx_launch,,#{pane_start_command}}",
    "start_path": "#{?pane_dead,#{?pane_start_path,#{pane_start_path},#{session_path}},}",
}
_FOR_CHANGES = {
    **variables("@nx_environment", PANE, "window_id", "window_panes", "pane_width", "pane_height", "pane_pipe"),
    **variables("remain-on-exit", "@nx_mark"),
    "supervised": SUPERVISED,
}
# The last fields are not read. They are there so that a change of theirs is one of the look.
_LOOK = (
    f"#{{pane_id}} {_SIGNATURE} #{{history_size}} #{{cursor_y}} #{{cursor_x}} #{{window_activity}} #{{window_panes}}"
    " #{@nx_mark} #{session_name}"
)
_POSITION = re.compile(r"^(%\d+) (\S+) (\d+) (\d+) (\d+) (\d+) (\d+) ", re.MULTILINE)
_FILE = r"^-\S+ +\d+ +\d+ +\d+ +(\d+) .* "
_SEGMENT = re.compile(rf"{_FILE}({JOB_ID.pattern})/(\w+)\.(\d+)$", re.MULTILINE)
_QUEUE = re.compile(rf"{_FILE}{QUEUE_CHANGES}$", re.MULTILINE)


def read_state(
    server: Server,
    jobs: Collection[str] = (),
    history: bool = False,
    for_changes: bool = False,
    with_screens: bool = False,
) -> Plan[ServerState]:
    table = Table({**_FIELDS, **(_FOR_CHANGES if for_changes else {}), **(activity.FIELDS if with_screens else {})})
    mark = token()
    capturing = activity.capturing(mark) if with_screens else ()
    files = "name launch status environment conversation" if for_changes else "name launch status"
    wanted = "all" if history else " ".join(jobs)
    script = call("nx_print_state", quote_path(server.settings.records_dir), files, wanted, table.format, *capturing)

    def parse(output: str) -> ServerState:
        listing, _, printed = output.rpartition("\nnx-records\n")
        home, directory, _ = f"{listing}\n".split("\n", 2)
        rows = table.rows(listing)
        found = (rows[0]["server"] if rows else "", [*map(_pane, rows)], parse_records(printed))
        state = ServerState(home, directory, *found, activity.screens_in(listing, mark) if with_screens else {})
        if "socket/lost" in printed.split("\n"):
            raise NexusError("Its tmux server runs, but has lost its socket. Send the server SIGUSR1 to get it back")
        return state

    return server.plan(script, parse, seconds=20 if history else 0)


def look(
    server: Server, files: Sequence[str], seen: str, pause: float, count: int, quiet_server: str
) -> Plan[Look | None]:
    def parse(output: str) -> Look | None:
        if not output:
            return None
        panes = {
            pane: Position(signature, int(history), int(row), int(column), int(activity), alone=in_window == "1")
            for pane, signature, history, row, column, activity, in_window in _POSITION.findall(output)
        }
        segments: dict[tuple[str, str], list[tuple[int, int]]] = {}
        for size, job, stream, offset in _SEGMENT.findall(output):
            segments.setdefault((job, stream), []).append((int(offset), int(size)))
        ordered, queue = {key: sorted(set(each)) for key, each in segments.items()}, _QUEUE.search(output)
        return Look(output.partition("\n")[0], panes, ordered, int(queue[1]) if queue else 0)

    what = (_LOOK, " ".join(dict.fromkeys(files)), seen)
    timing = (f"{pause:.3f}" if pause >= 0.001 else 0, count, quiet_server.partition("-")[0])
    script = call("nx_look", quote_path(server.settings.records_dir), *what, *timing)
    return server.plan(script, parse, seconds=count * (pause + 0.05))


def _pane(row: dict[str, str]) -> Pane:
    dead, launch = row["pane_dead"] == "1", stored_launch(row["@nx_launch"], row.get("@nx_environment", ""))
    # The supervisor ends a log after the pane has died.
    known = exit_code({**row, "supervisors_status": "", "@nx_status": ""} if launch and launch.log else row) is not None
    return Pane(
        id=row["pane_id"],
        pid=int(row["pane_pid"] or 0),
        session_id=row["session_id"],
        session=row["session_name"],
        window=int(row["window_index"]),
        window_name=row["window_name"],
        index=int(row["pane_index"]),
        window_active=row["window_active"] == "1",
        active=row["pane_active"] == "1",
        dead=dead,
        exit_code=exit_code(row) if dead else None,
        settled=dead and known,
        launch=launch,
        job=row["@nx_job"] if JOB_ID.fullmatch(row["@nx_job"]) else "",
        restarts=int(row["@nx_restarts"]) if row["@nx_restarts"].isdecimal() else 0,
        stopping=row["@nx_stopping"].partition(" ")[0],
        unrecorded=row["@nx_unrecorded"],
        full_screen=row["alternate_on"] == "1",
        size=(int(row["pane_width"]), int(row["pane_height"])) if "pane_width" in row else None,
        signature=row["signature"],
        details=row,
    )
