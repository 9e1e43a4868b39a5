import shlex
import sys
import time
from datetime import datetime
from fnmatch import fnmatchcase

import click

from ansible_collections.nexus.fleet.plugins.module_utils.model import (
    EXITED,
    FAILED,
    KILLED,
    LOST,
    QUEUED,
    RUNNING,
    WAITING,
)
from nx.address import Address
from nx.fleet import Fleet
from nx.listing import ListedSession, Listing, list_sessions
from nx.resolve import list_for
from nx.ui import options, output, overview, table

STATUSES = (QUEUED, RUNNING, WAITING, EXITED, FAILED, LOST, KILLED)
MAY_CUT = ("Directory", "Command", "Last line")
MAY_DROP = ("Directory", "Command", "Age", "Time", "Last line")


@options.fleet_command("list")
@options.on
@click.option("--status", type=click.Choice(STATUSES, case_sensitive=False), help="Only such sessions.")
@click.option("--history", is_flag=True, help="Also the jobs that were reaped or killed.")
@click.option("-a", "--all", "everything", is_flag=True, help="Also other tmux servers, screen, zellij and abduco.")
@options.as_json
@click.argument("patterns", metavar="[PATTERN]...", nargs=-1, shell_complete=options.complete_session)
def command(
    fleet: Fleet,
    on: str | None,
    status: str | None,
    history: bool,
    everything: bool,
    as_json: bool,
    patterns: tuple[str, ...],
) -> None:
    """List the sessions of every node, with what each has last printed (also: l, ls).

    \b
    Example:
      nx list 'train-*' --status failed
      nx list --on gpu --all
    """
    asked = {"status": status, "all": everything, "history": history or status == KILLED, "activity": True}
    wanted = [Address.parse(pattern) for pattern in patterns]
    listing = list_for(fleet, wanted, on, False, asked) if wanted else list_sessions(fleet, [on or "all"], **asked)
    entries = [entry for entry in listing.entries if not wanted or any(_matches(entry, each) for each in wanted)]
    if as_json:
        output.emit_json({"sessions": [each.as_json() for each in entries], "unreachable": listing.unreachable_json()})
    elif entries or listing.unreachable_json():
        _show(listing, entries, history)
    else:
        output.say("No such sessions" if wanted else "No active sessions")


def _matches(entry: ListedSession, wanted: Address) -> bool:
    pairs = zip(vars(entry.address).values(), vars(wanted).values(), strict=True)
    return all(pattern in ("", text) or fnmatchcase(text, pattern) for text, pattern in pairs)


def _show(listing: Listing, entries: list[ListedSession], history: bool) -> None:
    headings = ["Node", "Session", "Directory", "Command", "Age", "Status", "Time", "Last line"]
    rows = [_row(entry) for entry in entries]
    silent = {**listing.silent, **{failure.source: str(failure.error) for failure in listing.mux_failures}}
    rows += [[source, "-", "-", "-", "-", f"[UNREACHABLE] {reason}"] for source, reason in silent.items()]
    if history:
        jobs = ["Job", *(entry.session.job or "-" for entry in entries), *("-" for _ in silent)]
        for row, job in zip([headings, *rows], jobs, strict=True):
            row.insert(2, job)
    table.show(headings, rows, MAY_CUT, MAY_DROP)
    output.say(overview.totals([entry.session for entry in entries], len(silent)))
    if lost := [entry.address for entry in entries if entry.session.status == LOST and not entry.session.removed]:
        sys.stdout.flush()
        name = shlex.quote(str(lost[0]))
        output.note(
            f"A lost job went down with its tmux server. See `nx logs {name}`, then `nx restart {name}` or `nx gc`."
        )


def _row(entry: ListedSession) -> list[str]:
    session = entry.session
    label = f"{entry.label} removed {_since(session.removed)} ago" if session.removed else entry.label
    return [
        entry.address.source,
        session.name,
        session.directory or "-",
        session.command_line or session.command or "-",
        _since(session.created) if session.created else "-",
        table.Colored(label, overview.color(session)),
        overview.time_taken(session),
        overview.last_words(session),
    ]


def _since(moment: str) -> str:
    return output.age(time.time() - datetime.fromisoformat(moment).timestamp())
