"""A workspace, node by node."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...module_utils import advice
from ...module_utils.errors import Invalid
from ...module_utils.node import Node
from ...module_utils.operations.workspace import Converged, NodeState, converge
from ...module_utils.workspace import diff
from ...module_utils.workspace.diff import Change
from .expansion import Expansion
from .workspace import Declared, Workspace

MatchHosts = Callable[[str], Sequence[str]]  # those that a pattern matches


@dataclass(frozen=True)
class Applying:
    workspace: Workspace
    by_node: Mapping[str, list[Declared]]
    beside_file: str
    prune: bool
    prune_only: Collection[str] | None  # as a check has listed them
    size: tuple[int, int]

    @cached_property
    def nodes(self) -> set[str]:
        return set(self.by_node)

    def run(self, node: Node, check: bool) -> Converged:
        needs, here = self.workspace.needs, not node.settings.remote

        def decide(found: NodeState) -> list[Change]:
            def may_prune(own_id: str) -> bool:
                return self.prune and (self.prune_only is None or f"{found.server_id}:{own_id}" in self.prune_only)

            start = node.path("") if here else found.variables.get("HOME", "~")
            beside = self.beside_file if here and self.beside_file else start
            expansion = Expansion({**found.variables, "PWD": start}, start, beside, pass_on=here)
            specs = self.workspace.specs(self.by_node[node.name], expansion)
            return diff.to_apply(specs, found.sessions, self.workspace.owner, may_prune)

        variables = needs.in_settings | needs.in_commands if here else needs.in_settings
        return converge(node, decide, check, variables, size=self.size)


def place(
    workspace: Workspace, hosts: MatchHosts, chosen: str, default: Sequence[str], prune: bool
) -> dict[str, list[Declared]]:
    """Each node's sessions. `chosen` stands in for the file's nodes, and narrows those that a session names itself."""
    if prune and not workspace.name and len(workspace.sessions) != 1:
        raise Invalid(f"{workspace.source} needs a `name`, by which pruning knows the sessions that it made.")
    common = chosen or workspace.nodes
    by_node: dict[str, list[Declared]] = {}
    if prune and workspace.name:
        # A node that the file no longer names may still have its sessions.
        names_nodes = workspace.nodes or any(each.nodes for each in workspace.sessions)
        by_node = {host: [] for host in (hosts(chosen) if chosen or names_nodes else default)}
    for session in workspace.sessions:
        if not (session.nodes or common or default):
            raise Invalid(f"{workspace.source} names no nodes. Add `nodes` to it, or give {advice.NAME_NODES}.")
        nodes = hosts(session.nodes or common) if session.nodes or common else default
        for node in [each for each in nodes if each in hosts(chosen)] if chosen else nodes:
            by_node.setdefault(node, []).append(session)
    return by_node
