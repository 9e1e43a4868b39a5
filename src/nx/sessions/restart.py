"""Running sessions' commands again."""

from collections.abc import Sequence
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.model import count
from nx.address import Address
from nx.fleet import Fleet
from nx.resolve import Names, Resolved, resolve, resolve_every, resolve_to_change
from nx.results import Results, play_on
from nx.ui import output


def restart(fleet: Fleet, names: Names, only: Sequence[str] = (), **arguments: Any) -> Results:
    """`only` are the outcomes to choose by."""
    resolved = _chosen(fleet, names, only) if only else resolve_to_change(fleet, names, "Restart", with_records=True)
    return play_on(fleet, "restart", resolved.addresses, resolved.errors, only=only, **arguments)


def sentence(address: Address, results: Results) -> str:
    return f"Queued {address} again" if results.done[address]["queued"] else f"Restarted {address}"


def _chosen(fleet: Fleet, names: Names, only: Sequence[str]) -> Resolved:
    """That stops nothing, so a script needs no --yes."""
    if names.words:
        resolved = resolve(fleet, names, changing=True, always_list=True, with_records=True)
        fitting = {each.address for each in resolved.listing.entries if each.session.outcome in only}
        resolved.addresses = [each for each in resolved.addresses if each in fitting]
    else:
        resolved = resolve_every(fleet, names.on, lambda session: session.outcome in only)
    if resolved.addresses and fleet.terminal.interactive and not names.yes:
        output.note(f"Matches: {', '.join(map(str, resolved.addresses))}")
        if not fleet.terminal.confirm(f"Restart {count(len(resolved.addresses), 'job')}?"):
            raise NexusError("Cancelled.")
    return resolved
