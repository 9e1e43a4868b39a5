"""What every pane shows and runs, for the agents' states and the dashboard."""

from __future__ import annotations

from ...errors import NotFound
from ...jobs.record import JOB_ID
from ...model import PaneView
from ...processes import DEFINE_TREES, Trees
from ...shell import Plan, Reply
from .every_pane import EveryPane
from .marks import read_mark
from .pane import STATUS_FIELDS, exit_code
from .screen import output_lines
from .server import Server
from .table import Table, variables

HISTORY_ROWS = 25
_FIELDS = {
    **variables("session_id", "session_created", "session_name", "window_index", "window_activity"),
    **variables("pane_id", "pane_index", "pane_pid", "@nx_mark", "@nx_job", "@nx_stopping"),
    **STATUS_FIELDS,
    "active": "#{window_active}#{pane_active}",
}


def observe(server: Server) -> Plan[list[PaneView]]:
    table = Table(_FIELDS)
    panes = EveryPane(table)
    # The clock is the node's, as the marks' times are.
    script = f"""{DEFINE_TREES}
{panes.listing}
echo {panes.mark}-trees; nx_trees $nx_pids
{panes.captures(f"-e -S -{HISTORY_ROWS}")}
printf '\\n{panes.mark} '; date '+now%n%s'"""

    def parse(reply: Reply) -> list[PaneView]:
        try:
            before, screens = panes.split(server.checked(reply))
        except NotFound:
            return []
        listing, _, trees = before.partition(f"{panes.mark}-trees\n")
        processes, now = Trees(trees), int(screens["%now"])
        return [
            _view(server.mux, row, screens[row["pane_id"]], processes, now)
            for row in table.rows(listing)
            if row["pane_id"] in screens
        ]

    return Plan(script, parse, server.setup, seconds=5)


def _view(mux: str, row: dict[str, str], screen: str, processes: Trees, now: int) -> PaneView:
    dead = row["pane_dead"] == "1"
    mark = read_mark(row["@nx_mark"])
    return PaneView(
        name=row["session_name"],
        mux=mux,
        session_key=f"{row['session_id']}@{row['session_created']}",
        pane=f"{row['window_index']}.{row['pane_index']}",
        active=row["active"] == "11",
        dead=dead,
        exit_code=exit_code(row) if dead else None,
        commands=() if dead else tuple(process.line for process in processes.under(int(row["pane_pid"]))),
        lines=output_lines(screen, dead),
        last_output=int(row["window_activity"]),
        silent_for=now - int(row["window_activity"]),
        mark=mark.event if mark else "",
        mark_age=now - mark.time if mark else 0,
        job=row["@nx_job"] if JOB_ID.fullmatch(row["@nx_job"]) else "",
        stopping=bool(row["@nx_stopping"]),
    )
