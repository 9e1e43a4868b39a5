import time
from datetime import datetime

import click

from nx import options, output, table
from nx.fleet import Fleet
from nx.listing import Entry, survey


@options.fleet_command("list")
@options.on
@click.option("--status", type=click.Choice(["running", "exited"], case_sensitive=False), help="Only such sessions.")
@options.as_json
def command(fleet: Fleet, on: str | None, status: str | None, as_json: bool) -> None:
    """List the sessions of every node (also: l, ls).

    \b
    Example:
      nx list --on gpu --status exited
    """
    listing = survey(fleet, [on or "all"], status=status)
    if as_json:
        output.emit_json(listing.as_json())
        return
    rows = [_row(entry) for entry in listing.entries]
    rows += [[node, "-", "-", "-", "-", f"[UNREACHABLE] {reason}"] for node, reason in listing.silent.items()]
    if rows:
        table.show(["Node", "Session", "Directory", "Command", "Age", "Status"], rows, may_cut=["Directory", "Command"])
    else:
        output.say("No active sessions")


def _row(entry: Entry) -> list[str]:
    session = entry.session
    age = output.age(time.time() - datetime.fromisoformat(session.created).timestamp()) if session.created else "-"
    where = str(entry.address).partition("/")[0]
    return [
        where,
        session.name,
        session.directory or "-",
        session.command_line or session.command or "-",
        age,
        entry.label,
    ]
