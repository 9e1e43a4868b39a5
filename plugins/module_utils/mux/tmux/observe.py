"""What every pane shows and runs, for the agents' states and the dashboard."""

from __future__ import annotations

from ...agents.own_status import Statuses, own_statuses
from ...errors import NotFound
from ...jobs.record import JOB_ID
from ...model import PaneView
from ...processes import Trees
from ...shell import Plan, Reply, call
from .capture import output_lines
from .formats import Row, variables
from .panes.agent_hook import read_mark
from .panes.every_pane import EveryPane
from .panes.options import STATUS_FIELDS, exit_code
from .server import Server, plain_target

HISTORY_ROWS = 25
_FIELDS = {
    **variables("session_id", "session_created", "session_name", "window_index", "window_name", "window_activity"),
    **variables("pane_id", "pane_index", "pane_pid", "@nx_mark", "@nx_job", "@nx_stopping"),
    **variables("pane_title", "pane_width", "@nx_agent", "@nx_started", "@nx_recovery"),
    **STATUS_FIELDS,
    "active": "#{window_active}#{pane_active}",
}


def observe(server: Server, name: str) -> Plan[list[PaneView]]:
    panes, flags = EveryPane(_FIELDS), f"-e -S -{HISTORY_ROWS}"
    if target := plain_target(name):
        script = call("nx_observe_pane", target, *panes.arguments, flags, ":" not in name)
    else:
        script = panes.call("nx_observe", flags)

    def parse(reply: Reply) -> list[PaneView]:
        try:
            found = panes.parse(server.checked(reply))
        except NotFound:
            return []
        now, zone = found.screens["%now"].split()  # the node's clock, as the marks have it
        offset = int(f"{zone[0]}1") * (int(zone[1:3]) * 3600 + int(zone[3:5]) * 60)
        processes, statuses = Trees(found.trees), own_statuses(found.trees)
        return [
            _view(server.mux, row, found.screens[row["pane_id"]], processes, statuses, int(now), offset)
            for row in found.rows
            if row["pane_id"] in found.screens
        ]

    return Plan(script, parse, server.setup, seconds=5)


def _view(mux: str, row: Row, screen: str, trees: Trees, statuses: Statuses, now: int, utc_offset: int) -> PaneView:
    dead = row["pane_dead"] == "1"
    mark = read_mark(row["@nx_mark"])
    processes = [] if dead else trees.under(int(row["pane_pid"]))
    agent, first_prompt, branch = [*row["@nx_agent"].split(" ", 2), "", ""][:3]
    return PaneView(
        session=row["session_name"],
        mux=mux,
        session_key=f"{row['session_id']}@{row['session_created']}",
        window=int(row["window_index"]),
        window_name=row["window_name"],
        index=int(row["pane_index"]),
        active=row["active"] == "11",
        dead=dead,
        exit_code=exit_code(row) if dead else None,
        commands=tuple(process.line for process in processes),
        lines=output_lines(screen, dead),
        last_output=int(row["window_activity"]),
        silent_for=now - int(row["window_activity"]),
        mark=mark.event if mark else "",
        mark_age=now - mark.time if mark else 0,
        job=row["@nx_job"] if JOB_ID.fullmatch(row["@nx_job"]) else "",
        stopping=bool(row["@nx_stopping"]),
        pids=tuple(process.pid for process in processes),
        title=row["pane_title"],
        width=int(row["pane_width"]),
        age=now - int(row["@nx_started"] if agent and row["@nx_started"].isdigit() else row["session_created"]),
        utc_offset=utc_offset,
        agent=agent,
        has_first_prompt=first_prompt == "1",
        branch=branch,
        conversation=mark.conversation if mark else "",
        id=row["pane_id"],
        recovery=row["@nx_recovery"],
        status=next((statuses[key] for each in processes if (key := (row["pane_id"], each.pid)) in statuses), None),
    )
