"""A snapshot, node by node."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...module_utils import differences
from ...module_utils.node import Node
from ...module_utils.operations.converge import Converged, converge
from . import fates
from .snapshot import Entry


@dataclass(frozen=True)
class Restoring:
    entries: Sequence[Entry]
    to: str = ""

    def destination(self, entry: Entry) -> str:
        return self.to or entry.node

    def entries_for(self, host: str) -> dict[str, Entry]:
        """By name. Of two with one name, the first: the other stays in the snapshot."""
        chosen: dict[str, Entry] = {}
        for entry in self.entries:
            if self.destination(entry) == host:
                chosen.setdefault(entry.name, entry)
        return chosen

    def serves(self, host: str) -> bool:
        return bool(self.entries_for(host))

    def run(self, node: Node, check: bool) -> Converged:
        entries = self.entries_for(node.name)
        plans = [entry.session for entry in entries.values()]
        result = converge(node, (), lambda _, live: differences.to_restore(plans, live), check)
        made = [entries[each.name] for each in result.done if each.new and not check]
        fates.record(
            fates.Fate(fates.RESTORED, each.node, each.name, each.server_id, node.name, result.server_id)
            for each in made
        )
        return result
