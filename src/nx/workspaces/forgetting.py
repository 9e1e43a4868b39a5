"""Telling the snapshots that nx has ended a session."""

from collections.abc import Collection, Iterable

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import DEFAULT
from ansible_collections.nexus.fleet.plugins.plugin_utils.workspaces import fates
from nx import output
from nx.address import Address


def forget_killed(addresses: Iterable[Address], missing: Collection[Address] = ()) -> set[Address]:
    """No later snapshot carries these sessions over. Returns those that the default snapshot had kept for a restore.

    `missing` are those of the addresses that their nodes did not have: after a reboot, they count as carried over
    even before a snapshot has said so. This never fails, since the sessions are gone either way.
    """
    sessions = [each for each in addresses if each.mux in ("", DEFAULT) and ":" not in each.name]
    if not sessions or not fates.path().exists():
        return set()
    kept: set[Address] = set()
    try:
        try:
            kept = _kept(sessions, missing)
        finally:
            fates.record(
                fates.Fate(fates.FORGOTTEN if each in kept else fates.KILLED, each.node, each.name) for each in sessions
            )
    except (NexusError, OSError) as error:
        output.note(f"Warning: {error}")
    return kept


def _kept(sessions: Iterable[Address], missing: Collection[Address]) -> set[Address]:
    from ansible_collections.nexus.fleet.plugins.plugin_utils.workspaces import keeping, snapshot

    if not snapshot.default_path().exists():
        return set()
    entries = keeping.to_restore(snapshot.load(snapshot.default_path()), (), ())
    carried = {(entry.node, entry.name): bool(entry.carried) for entry in entries}
    return {
        each for each in sessions if (key := (each.node, each.name)) in carried and (carried[key] or each in missing)
    }
