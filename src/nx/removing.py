"""Ending sessions, so that no snapshot brings them back."""

from collections.abc import Sequence

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from nx import output
from nx.act import Acted, act, explain_missing
from nx.address import Address
from nx.fleet import Fleet


def kill(
    fleet: Fleet, addresses: Sequence[Address], errors: Sequence[NexusError] = (), grace: float | None = None
) -> Acted:
    """To the module a session that is not there is fine. Here it is an error, unless a snapshot still held it."""
    acted = act(fleet, "kill", addresses, errors, grace=grace)
    held = _held_by_snapshot(acted) if acted.skipped else []
    acted.done.update({each: {"name": each.name, "forgotten": True} for each in held})
    acted.errors += explain_missing(fleet, [each for each in acted.skipped if each not in held])
    return acted


def _held_by_snapshot(acted: Acted) -> list[Address]:
    """Those of the missing sessions that a restore would have brought back until now."""
    from ansible_collections.nexus.fleet.plugins.plugin_utils.workspaces import keeping, snapshot

    try:
        saved = snapshot.load(snapshot.default_path()) if snapshot.default_path().exists() else snapshot.Snapshot()
        seen = {(entry.node, entry.name): entry.timestamp for entry in reversed(keeping.to_restore(saved, (), ()))}
    except NexusError as error:
        output.note(f"Warning: {error}")
        return []
    forgotten = {
        (node, name): when for node, each in acted.answers.items() for name, when in each.get("forgotten", {}).items()
    }
    return [
        each
        for each in acted.skipped
        if (key := (each.node, each.name)) in seen and key in forgotten and forgotten[key] <= seen[key]
    ]
