"""Ending sessions, so that no snapshot brings them back."""

from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from nx.address import Address
from nx.fleet import Fleet
from nx.resolve import Names, resolve_to_change
from nx.results import Results, explain_missing, play_on
from nx.ui import output


def kill(fleet: Fleet, names: Names, **arguments: Any) -> Results:
    """To the module a session that is not there is fine. Here it is an error, unless a snapshot still held it."""
    resolved = resolve_to_change(fleet, names, "Kill", with_records=True)
    results = play_on(fleet, "kill", resolved.addresses, resolved.errors, **arguments)
    held = _held_by_snapshot(results) if results.skipped else []
    results.done.update({each: {"name": each.name, "forgotten": True} for each in held})
    results.errors += explain_missing(fleet, [each for each in results.skipped if each not in held])
    return results


def _held_by_snapshot(results: Results) -> list[Address]:
    """Those of the missing sessions that a restore would have brought back until now."""
    from ansible_collections.nexus.fleet.plugins.plugin_utils.workspaces import snapshot, snapshot_store

    try:
        saved = snapshot.load(snapshot.default_path()) if snapshot.default_path().exists() else snapshot.Snapshot()
        seen = {
            (entry.node, entry.name): entry.timestamp for entry in reversed(snapshot_store.to_restore(saved, (), ()))
        }
    except NexusError as error:
        output.note(f"Warning: {error}")
        return []
    forgotten = {
        (node, name): when for node, each in results.answers.items() for name, when in each.get("forgotten", {}).items()
    }
    return [
        each
        for each in results.skipped
        if (key := (each.node, each.name)) in seen and key in forgotten and forgotten[key] <= seen[key]
    ]
