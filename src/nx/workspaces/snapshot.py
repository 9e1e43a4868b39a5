"""Taking a snapshot, and saying what it holds."""

from collections.abc import Collection
from pathlib import Path

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.model import count
from ansible_collections.nexus.fleet.plugins.plugin_utils.workspaces import snapshot_store
from nx.fleet import Fleet
from nx.ui import output


def save(fleet: Fleet, path: Path, on: str | None, scrollback: bool, forget: Collection[str], as_json: bool) -> int:
    answers = fleet.ask("snapshot", [on or "all"], secrets=True, scrollback=scrollback)
    saved = snapshot_store.save(
        path, answers, forget, fleet=list(answers) if fleet.is_configured and not (on or fleet.limit) else []
    )
    total = count(len(saved.snapshot.entries), "session")
    if as_json:
        output.emit_json(
            {
                "file": str(path.absolute()),
                "written": saved.written,
                "sessions": [
                    {"node": entry.node, "name": entry.name, "carried": entry.carried or None}
                    for entry in saved.snapshot.entries
                ],
                "forgotten": [entry.address for entry in saved.forgotten],
                "unreachable": [{"node": node, "reason": reason} for node, reason in saved.silent.items()],
            }
        )
    else:
        for entry in saved.forgotten:
            output.say(f"Forgot {entry.address}")
        output.say(f"Saved {total} to {from_home(path)}" if saved.written else f"Left {from_home(path)} as it was")
    for node, reason in saved.silent.items():
        if node not in saved.broken:
            output.note(f"Warning: {node} is unreachable: {reason}")
    for entry in saved.carried:
        output.note(f"Carried over {entry.address}: {entry.carried}")
    if saved.carried:
        output.note("`nx restore` brings them back, and `nx snapshot --forget NODE/NAME` drops one.")
    return output.fail_each(NexusError(f"{node}: {saved.silent[node]}") for node in saved.broken)


def from_home(path: Path) -> str:
    return str(Path("~", path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else path)
