from typing import Any

import click

from ansible_collections.nexus.fleet.plugins.module_utils.operations.lifecycle import ReapFilter
from nx import options, output
from nx.act import Acted, act
from nx.address import Address
from nx.fleet import Fleet
from nx.listing import survey
from nx.resolve import Resolved, resolve, without_unnamed_local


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
    asking = fleet.terminal.interactive and not yes and not dry_run
    only: dict[str, Any] = {"succeeded": succeeded, "older_than": f"{older_than:f}"}
    # One exact session needs no listing, unless it turns out that there is something to explain.
    exact = name and not (on or asking or dry_run) and (address := Address.parse(name)).is_exact
    if exact and not (acted := act(fleet, "gc", [address], **only)).skipped:
        return acted.report("Reaped {}", as_json)
    wanted = ReapFilter(None, succeeded, older_than)
    resolved = (
        resolve(fleet, [name], on, changing=True, always_list=True, with_records=True)
        if name
        else _everything(fleet, on, wanted)
    )
    named = set(resolved.addresses)
    entries = [entry for entry in resolved.listing.entries if entry.address in named and wanted.admits(entry.session)]
    if not entries and not as_json and (named or not resolved.errors):
        output.say("No exited sessions to reap")
    elif entries and (asking or (dry_run and not as_json)):
        announce = output.note if as_json else output.say
        announce("Would reap: " + ", ".join(f"{entry.address} {entry.label}" for entry in entries))
    if dry_run:
        if as_json:
            output.emit_json(
                Acted({each.address: vars(each.session) for each in entries}, errors=resolved.errors).as_json()
            )
        return output.fail_each(resolved.errors)
    if entries and asking and not fleet.terminal.confirm(f"Reap {output.count(len(entries), 'exited session')}?"):
        entries = []
    addresses = [entry.address for entry in entries]
    acted = act(fleet, "gc", addresses, resolved.errors, **only)
    for address in acted.skipped:
        output.note(f"Left {address}: it has changed since it was listed, or its command still runs.")
    return acted.report("Reaped {}", as_json)


def _everything(fleet: Fleet, on: str | None, wanted: ReapFilter) -> Resolved:
    listing = survey(fleet, fleet.nodes_to_change(on) if on else ["all"])
    listing.warn_of_unknown()
    addresses = [entry.address for entry in listing.entries if wanted.admits(entry.session)]
    return Resolved(listing.distinct(addresses if on else without_unnamed_local(addresses, listing)), listing=listing)
