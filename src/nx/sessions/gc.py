"""Removing sessions that have exited or were lost."""

from collections.abc import Callable, Sequence
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.operations.lifecycle import ReapFilter
from nx.address import Address
from nx.fleet import Fleet
from nx.listing import ListedSession
from nx.resolve import Names, Resolved, resolve, resolve_every
from nx.results import Results, play_on

# It is shown what was found, and tells whether to go on.
Approve = Callable[[Sequence[ListedSession]], bool]


def reap(fleet: Fleet, name: str | None, on: str | None, approve: Approve | None, **only: Any) -> Results:
    """`only` are the module's filters."""
    # One exact session needs no listing, unless it turns out that there is something to explain.
    if name and not (on or approve) and (address := Address.parse(name)).is_exact:
        results = play_on(fleet, "gc", [address], **only)
        if not results.skipped:
            return results
    found, resolved = find(fleet, name, on, **only)
    if found and approve and not approve(found):
        found = []
    return play_on(fleet, "gc", [each.address for each in found], resolved.errors, **only)


def find(fleet: Fleet, name: str | None, on: str | None, **only: Any) -> tuple[list[ListedSession], Resolved]:
    """What `reap` would remove."""
    wanted = ReapFilter(**only)
    if name:
        resolved = resolve(fleet, Names([name], on), changing=True, always_list=True, with_records=True)
    else:
        resolved = resolve_every(fleet, on, wanted.admits)
    named = set(resolved.addresses)
    found = [each for each in resolved.listing.entries if each.address in named and wanted.admits(each.session)]
    if wanted.seconds:
        tried = play_on(fleet, "gc", [each.address for each in found], check=True, **only)
        found = [each for each in found if each.address in tried.done]
        resolved.errors += tried.errors
    return found, resolved
