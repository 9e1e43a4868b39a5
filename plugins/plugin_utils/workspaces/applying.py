"""A workspace, node by node."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ...module_utils import differences
from ...module_utils.differences import Change
from ...module_utils.errors import Invalid
from ...module_utils.mux.tmux.census import LiveSession
from ...module_utils.node import Node
from ...module_utils.operations.converge import Converged, converge
from . import fates
from .surroundings import Surroundings
from .workspace import Declared, Workspace

Hosts = Callable[[str], Sequence[str]]  # those that a pattern matches


@dataclass(frozen=True)
class Applying:
    workspace: Workspace
    by_node: Mapping[str, list[Declared]]
    beside_file: str
    prune: bool
    size: tuple[int, int]

    def serves(self, host: str) -> bool:
        return host in self.by_node

    def run(self, node: Node, check: bool) -> Converged:
        needs, here = self.workspace.needs, not node.settings.remote

        def decide(variables: Mapping[str, str], live: Mapping[str, LiveSession]) -> list[Change]:
            start = node.path("") if here else variables.get("HOME", "~")
            beside = self.beside_file if here and self.beside_file else start
            around = Surroundings({**variables, "PWD": start}, start, beside, pass_on=here)
            plans = [replace(each, size=self.size) for each in self.workspace.plans(self.by_node[node.name], around)]
            return differences.to_apply(plans, live, self.workspace.owner, self.prune)

        result = converge(node, needs.in_settings | needs.in_commands if here else needs.in_settings, decide, check)
        pruned = [each.name for each in result.done if each.outcome == "pruned" and not check]
        fates.record(fates.Fate(fates.KILLED, node.name, name) for name in pruned)
        return result


def place(
    workspace: Workspace, hosts: Hosts, chosen: str, default: Sequence[str], prune: bool
) -> dict[str, list[Declared]]:
    """Each node's sessions. `chosen` stands in for the file's nodes, and narrows those that a session names itself."""
    if prune and not workspace.name and len(workspace.sessions) != 1:
        raise Invalid(f"{workspace.source} needs a `name`, by which pruning knows the sessions that it made.")
    common = chosen or workspace.nodes
    by_node: dict[str, list[Declared]] = {}
    if prune and workspace.name:
        # A node that the file no longer names may still have its sessions.
        names_nodes = workspace.nodes or any(each.nodes for each in workspace.sessions)
        by_node = {host: [] for host in (hosts(chosen) if chosen else hosts("") if names_nodes else default)}
    for session in workspace.sessions:
        if not (session.nodes or common or default):
            raise Invalid(f"{workspace.source} names no nodes. Add `nodes` to it, or set nexus_on.")
        nodes = hosts(session.nodes or common) if session.nodes or common else default
        for node in [each for each in nodes if each in hosts(chosen)] if chosen else nodes:
            by_node.setdefault(node, []).append(session)
    return by_node
