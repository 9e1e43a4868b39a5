"""Making a node match a workspace or a snapshot: one round trip to read, and one to change."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..differences import Change
from ..errors import NexusError, Stalled
from ..jobs import fates
from ..jobs.fates import Fates
from ..jobs.state import Selection, ServerState
from ..login import DEFINE_LOGIN_ENVIRONMENT
from ..model import DEFAULT_GRACE, DEFAULT_SIZE
from ..mux.tmux import removal
from ..mux.tmux.building import Built, build
from ..mux.tmux.census import LiveSession, census
from ..mux.tmux.freezing import Frozen, freeze
from ..mux.tmux.server import Server
from ..mux.tmux.state import read_state
from ..node import Node, succeeded
from ..shell import Plan, token
from .survey import identify

TRIES = 8  # while others change the same sessions


@dataclass(frozen=True)
class Found:
    """What a node has."""

    variables: Mapping[str, str]  # HOME, and those that were asked for
    sessions: Mapping[str, LiveSession]
    server_id: str
    fates: Fates


@dataclass(frozen=True)
class Converged:
    place: str
    server_id: str
    directory: str  # of the records
    done: list[Change] = field(default_factory=list)
    failed: dict[str, NexusError] = field(default_factory=dict)


def converge(
    node: Node,
    decide: Callable[[Found], Sequence[Change]],
    check: bool,
    variables: Collection[str] = (),
    with_fates: bool = False,
    size: tuple[int, int] = DEFAULT_SIZE,
) -> Converged:
    server = Server.of(node.settings)
    done: dict[str, Change] = {}
    failed: dict[str, NexusError] = {}
    again: Collection[str] | None = None
    for _ in range(TRIES):
        plans: list[Plan[Any]] = [identify(node), _environment(variables, node.settings.remote)]
        plans += [read_state(server), census(server), *([fates.read(node.name, node.settings)] if with_fates else [])]
        place, environment, state, now, *known = map(succeeded, node.attempt(plans))
        found = Found(environment, now.sessions, _server_id(place, now.server), known[0] if known else Fates())
        changes = [each for each in decide(found) if again is None or each.name in again]
        built = Built(now.server, {})
        if work := [change for change in changes if change.new or change.windows or change.panes or change.unrun]:
            recorded = [*found.fates.jobs, *state.panes_by_job]
            built = node.run(build(server, work, replace(state, server=now.server), recorded, size, check))
        for change in changes:
            done[change.name] = Change(change.name) if change.name in built.taken else change
            failed.pop(change.name, None)
        failed.update({**{each.name: NexusError(each.refusal) for each in changes if each.refusal}, **built.errors})
        if not (again := built.stale):
            break
    if not check and (pruned := [each for each in done.values() if each.to_kill and each.name not in failed]):
        failed.update(_prune(node, server, now.server, pruned))
    succeeding = [change for name, change in done.items() if name not in failed]
    return Converged(place, _server_id(place, built.server), state.directory, succeeding, failed)


def describe(node: Node, scrollback: bool) -> tuple[str, str, Frozen, Fates]:
    """The node's place, its server's id, its sessions, and what became of those that it has had."""
    server = Server.of(node.settings)
    plans: list[Plan[Any]] = [identify(node), freeze(server, scrollback), fates.read(node.name, node.settings)]
    try:
        place, frozen, known = map(succeeded, node.attempt(plans))
    except Stalled as error:  # the node was reached
        raise NexusError(str(error)) from None
    return place, _server_id(place, frozen.server), frozen, known


def _prune(node: Node, server: Server, seen_on: str, changes: Sequence[Change]) -> dict[str, NexusError]:
    """After what is added, or a session could end with its last window."""
    state = node.run(read_state(server, for_changes=True))
    if state.server != seen_on:
        return {
            change.name: NexusError("Its server has just ended or restarted, so nothing was pruned")
            for change in changes
        }
    selections = {change.name: found for change in changes if (found := _selection(state, change)).panes}
    results = node.run(removal.end(server, state, selections, DEFAULT_GRACE)) if selections else {}
    return {name: error for name, error in results.items() if error}


def _selection(state: ServerState, change: Change) -> Selection:
    session, ids = change.live.id if change.live else "", set(change.to_kill)
    panes = [pane for pane in state.panes if pane.session_id == session]
    chosen = [pane for pane in panes if ids & {session, pane.details["window_id"], pane.id}]
    return Selection(chosen, [], whole_session=session in ids)


def _server_id(place: str, server: str) -> str:
    return server and f"{place}-{server}"


def _environment(variables: Collection[str], remote: bool) -> Plan[dict[str, str]]:
    mark, names = token(), sorted({"HOME", *variables})
    login = remote and bool(set(names) - {"HOME", "PWD"})
    lines = [DEFINE_LOGIN_ENVIRONMENT, "nx_login_environment"] * login
    lines += [f"""[ -z "${{{name}+set}}" ] || printf '{mark}%s' "{name}=${name}\"""" for name in names]

    def parse(text: str) -> dict[str, str]:
        return {name: value for name, _, value in (each.partition("=") for each in text.split(mark)[1:])}

    return Plan("\n".join(["(", *lines, ")"]), lambda reply: parse(reply.text), seconds=10 * login)
