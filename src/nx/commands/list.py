import shlex
import sys
import time
from datetime import datetime

import click

from ansible_collections.nexus.fleet.plugins.module_utils.model import (
    EXITED,
    FAILED,
    KILLED,
    LOST,
    QUEUED,
    RUNNING,
    count,
)
from nx.fleet import Fleet
from nx.listing import ListedSession, list_sessions
from nx.ui import options, output, table


@options.fleet_command("list")
@options.on
@click.option(
    "--status",
    type=click.Choice([QUEUED, RUNNING, EXITED, FAILED, LOST, KILLED], case_sensitive=False),
    help="Only such sessions.",
)
@click.option("--history", is_flag=True, help="Also the jobs that were reaped or killed.")
@click.option("-a", "--all", "everything", is_flag=True, help="Also other tmux servers, screen, zellij and abduco.")
@options.as_json
def command(fleet: Fleet, on: str | None, status: str | None, history: bool, everything: bool, as_json: bool) -> None:
    """List the sessions of every node (also: l, ls).

    \b
    Example:
      nx list --on gpu --status exited
      nx list --all
    """
    listing = list_sessions(fleet, [on or "all"], status=status, all=everything, history=history or status == KILLED)
    if as_json:
        output.emit_json(listing.as_json())
        return
    headings = ["Node", "Session", "Directory", "Command", "Age", "Status"]
    rows = [_row(entry) for entry in listing.entries]
    silent = {**listing.silent, **{failure.source: str(failure.error) for failure in listing.mux_failures}}
    rows += [[source, "-", "-", "-", "-", f"[UNREACHABLE] {reason}"] for source, reason in silent.items()]
    if history:
        jobs = ["Job", *(entry.session.job or "-" for entry in listing.entries), *("-" for _ in silent)]
        for row, job in zip([headings, *rows], jobs, strict=True):
            row.insert(2, job)
    if rows:
        table.show(headings, rows, may_cut=["Directory", "Command"])
    else:
        output.say("No active sessions")
    if lost := [
        entry.address for entry in listing.entries if entry.session.status == LOST and not entry.session.removed
    ]:
        sys.stdout.flush()
        name = shlex.quote(str(lost[0]))
        output.note(
            f"A lost job went down with its tmux server. See `nx logs {name}`, then `nx restart {name}` or `nx gc`."
        )


def _row(entry: ListedSession) -> list[str]:
    session = entry.session
    label = f"{entry.label} {count(session.restarts, 'restart')}" if session.restarts else entry.label
    return [
        entry.address.source,
        session.name,
        session.directory or "-",
        session.command_line or session.command or "-",
        _since(session.created) if session.created else "-",
        f"{label} removed {_since(session.removed)} ago" if session.removed else label,
    ]


def _since(moment: str) -> str:
    return output.age(time.time() - datetime.fromisoformat(moment).timestamp())
