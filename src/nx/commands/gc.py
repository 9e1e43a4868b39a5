from collections.abc import Sequence
from typing import Any

import click

from ansible_collections.nexus.fleet.plugins.module_utils.model import count
from nx.fleet import Fleet
from nx.listing import ListedSession
from nx.results import Results
from nx.sessions import gc
from nx.ui import options, output
from nx.ui.report import report


@options.fleet_command("gc")
@options.on
@click.option("--dry-run", is_flag=True, help="Only show what would be removed.")
@click.option("--succeeded", is_flag=True, help="Only sessions that exited 0.")
@click.option("--older-than", type=options.duration, default=0, help="Only sessions silent for this long, such as 2d.")
@options.yes
@options.as_json
@click.argument("name", required=False, shell_complete=options.complete_session)
def command(
    fleet: Fleet,
    on: str | None,
    dry_run: bool,
    succeeded: bool,
    older_than: float,
    yes: bool,
    as_json: bool,
    name: str | None,
) -> int:
    """Remove sessions that have exited or were lost.

    `list --history` and `logs --history` still reach their jobs.

    \b
    Example:
      nx gc --succeeded --older-than 2d
    """
    only: dict[str, Any] = {"succeeded": succeeded, "older_than": f"{older_than:f}"}
    announce = output.note if as_json else output.say
    was_asked = False

    def approve(found: Sequence[ListedSession]) -> bool:
        nonlocal was_asked
        was_asked = True
        announce(_would_reap(found))
        return fleet.terminal.confirm(f"Reap {count(len(found), 'exited session')}?")

    if dry_run:
        found, resolved = gc.find(fleet, name, on, **only)
        results = Results({each.address: vars(each.session) for each in found}, errors=resolved.errors)
        if found and not as_json:
            announce(_would_reap(found))
            return output.fail_each(results.errors)
    else:
        results = gc.reap(fleet, name, on, approve if fleet.terminal.interactive and not yes else None, **only)
    if not (results.done or results.skipped or results.errors or was_asked or as_json):
        output.say("No exited sessions to reap")
    for address in results.skipped:
        output.note(f"Left {address}: it has changed since it was listed, or its command still runs.")
    return report(results, "Reaped {}", as_json)


def _would_reap(found: Sequence[ListedSession]) -> str:
    return "Would reap: " + ", ".join(f"{each.address} {each.label}" for each in found)
