"""Ending sessions, so that no snapshot brings them back."""

from collections.abc import Sequence
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from nx.act import Acted, act, explain_missing
from nx.address import Address
from nx.fleet import Fleet
from nx.workspaces.forgetting import forget_killed


def kill(
    fleet: Fleet, addresses: Sequence[Address], errors: Sequence[NexusError] = (), grace: float | None = None
) -> Acted:
    """To the module a session that is not there is fine. Here it is an error, unless a snapshot still held it."""
    acted = act(fleet, "kill", addresses, errors, grace=grace)
    forgotten = forget_killed([*acted.done, *acted.skipped], acted.skipped)
    acted.done.update({each: {"name": each.name, "forgotten": True} for each in acted.skipped if each in forgotten})
    acted.errors += explain_missing(fleet, [each for each in acted.skipped if each not in forgotten])
    return acted


def reap(fleet: Fleet, addresses: Sequence[Address], errors: Sequence[NexusError] = (), **only: Any) -> Acted:
    acted = act(fleet, "gc", addresses, errors, **only)
    forget_killed(acted.done)
    return acted
