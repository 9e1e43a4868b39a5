"""Making a node match a workspace or a snapshot: one round trip to read, and one to change."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import NexusError, Stalled
from ..jobs import fates
from ..jobs.fates import Fates
from ..jobs.queue import QueueEntry
from ..jobs.record import Record, new_id
from ..jobs.state import ServerState
from ..launcher import LOGIN_SECONDS, read_caller
from ..model import DEFAULT_SIZE
from ..mux.registry import nexus_server
from ..node import Node, succeeded
from ..shell import Plan, Reply, call, token
from ..workspace.diff import Change
from ..workspace.live import Built, LiveSession, ServerSnapshot, SessionSnapshot
from ..workspace.spec import PaneSpec, SessionSpec, WindowSpec
from .listing import identify

TRIES = 8  # while others change the same sessions


@dataclass(frozen=True)
class NodeState:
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
    decide: Callable[[NodeState], Sequence[Change]],
    check: bool,
    variables: Collection[str] = (),
    with_fates: bool = False,
    size: tuple[int, int] = DEFAULT_SIZE,
) -> Converged:
    server = nexus_server(node.settings)
    done: dict[str, Change] = {}
    failed: dict[str, NexusError] = {}
    again: Collection[str] | None = None
    for _ in range(TRIES):
        plans: list[Plan[Any]] = [identify(node), _environment(variables, node.settings.remote)]
        plans += [server.source("apply a workspace").state(), server.live_state()]
        if with_fates:
            plans.append(fates.read(node.name, node.settings))
        place, environment, state, now, *known = map(succeeded, node.attempt(plans))
        found = NodeState(environment, now.sessions, _server_id(place, now.server), known[0] if known else Fates())
        changes = [each for each in decide(found) if again is None or each.name in again]
        changes = [_unless_queued(each, state) for each in changes]
        built, entries = Built(now.server, {}), [entry for each in changes if (entry := _queue_entry(each, state))]
        queued = {entry.name for entry in entries}
        work = [each for each in changes if each.new or each.windows or each.panes or each.unrun]
        if work := [change for change in work if change.name not in queued]:
            recorded = [*found.fates.jobs, *state.panes_by_job]
            seen = replace(state, server=now.server)
            built = node.run(server.apply(work, seen, recorded, size, read_caller(node), check))
        if entries and not check:
            node.run(server.enqueue(state, sorted(entries, key=lambda each: each.id)))
        for change in changes:
            done[change.name] = Change(change.name) if change.name in built.taken else change
            failed.pop(change.name, None)
        failed.update({**{each.name: NexusError(each.refusal) for each in changes if each.refusal}, **built.errors})
        if not (again := built.stale):
            break
    # After what is added, or a session could end with its last window.
    if not check and (pruned := [each for each in done.values() if each.to_kill and each.name not in failed]):
        failed.update(server.prune(node, now.server, pruned))
    if not check:
        server.resume_queue(node, state)
    succeeding = [change for name, change in done.items() if name not in failed]
    return Converged(place, _server_id(place, built.server), state.directory, succeeding, failed)


def _unless_queued(change: Change, state: ServerState) -> Change:
    waiting = [record for record in state.orphans.get(change.name, ()) if record.ticket]
    if not (change.new and waiting):
        return change
    if waiting[0].id in change.new.jobs:
        return Change(change.name, False, notes=["it is queued"])
    return Change(change.name, refusal=f"A queued job is called '{change.name}' there")


def _queue_entry(change: Change, state: ServerState) -> QueueEntry | None:
    """A job that was submitted comes back through the queue."""
    panes = change.new.panes if change.new else []
    if len(panes) != 1 or not panes[0].launch.needs_slot or panes[0].exit_code is not None:
        return None
    change.notes.append("it has joined the queue")
    job = panes[0].job or new_id()
    return QueueEntry(job, change.name, panes[0].launch, is_listed=job in state.records)


def describe(node: Node, scrollback: bool) -> tuple[str, str, ServerSnapshot, Fates]:
    """The node's place, its server's id, its sessions, and what became of those that it has had."""
    server = nexus_server(node.settings)
    plans: list[Plan[Any]] = [identify(node), server.state(secrets=True), server.snapshot(scrollback)]
    plans.append(fates.read(node.name, node.settings))
    try:
        place, state, snapshot, known = map(succeeded, node.attempt(plans))
    except Stalled as error:  # the node was reached
        raise NexusError(str(error)) from None
    started = {each.spec.name for each in snapshot.sessions}
    queued = [_queued_session(record, state.home) for record in state.queued if record.name not in started]
    return place, _server_id(place, snapshot.server), replace(snapshot, sessions=(*snapshot.sessions, *queued)), known


def _queued_session(record: Record, home: str) -> SessionSnapshot:
    launch = record.launch
    spec = SessionSpec(
        record.name, (WindowSpec((PaneSpec(launch, job=record.id),)),), launch.directory, launch.environment
    )
    return SessionSnapshot(spec, re.sub("^~(?=/|$)", lambda _: home, launch.directory), launch.command_line)


def _server_id(place: str, server: str) -> str:
    return server and f"{place}-{server}"


def _environment(variables: Collection[str], remote: bool) -> Plan[dict[str, str]]:
    mark, names = token(), sorted({"HOME", *variables})
    login = remote and bool(set(names) - {"HOME", "PWD"})

    def parse(reply: Reply) -> dict[str, str]:
        if reply.status:
            raise NexusError(reply.text.strip())
        return {name: value for name, _, value in (each.partition("=") for each in reply.text.split(mark)[1:])}

    return Plan(call("nx_print_variables", login, mark, *names), parse, seconds=LOGIN_SECONDS if login else 0)
