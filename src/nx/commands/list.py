import time
from datetime import datetime

import click

from nx import options, output, table
from nx.fleet import Fleet
from nx.listing import Entry, survey


@options.fleet_command("list")
@options.on
@click.option("--status", type=click.Choice(["running", "exited"], case_sensitive=False), help="Only such sessions.")
@click.option("-a", "--all", "everything", is_flag=True, help="Also your other tmux servers, screen and zellij.")
@options.as_json
def command(fleet: Fleet, on: str | None, status: str | None, everything: bool, as_json: bool) -> None:
    """List the sessions of every node (also: l, ls).

    \b
    Example:
      nx list --on gpu --status exited
      nx list --all
    """
    listing = survey(fleet, [on or "all"], status=status, all=everything or None)
    if as_json:
        output.emit_json(listing.as_json())
        return
    rows = [_row(entry) for entry in listing.entries]
    silent = {**listing.silent, **{gap.source: gap.msg for gap in listing.gaps}}
    rows += [[source, "-", "-", "-", "-", f"[UNREACHABLE] {reason}"] for source, reason in silent.items()]
    if rows:
        table.show(["Node", "Session", "Directory", "Command", "Age", "Status"], rows, may_cut=["Directory", "Command"])
    else:
        output.say("No active sessions")


def _row(entry: Entry) -> list[str]:
    session = entry.session
    age = output.age(time.time() - datetime.fromisoformat(session.created).timestamp()) if session.created else "-"
    return [
        entry.address.source,
        session.name,
        session.directory or "-",
        session.command_line or session.command or "-",
        age,
        entry.label,
    ]
