"""Killing sessions and panes, and reaping those that have exited."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from ...errors import NexusError
from ...jobs import fates
from ...jobs.fates import Fate
from ...jobs.record import Record
from ...jobs.state import Pane, Selection, ServerState
from ...jobs.stop import Stop
from ...model import EXITED, Session, timestamp
from ...node import Node
from ...shell import Plan, call, ignore
from .listing import sessions_of
from .panes.state import read_state
from .panes.stop import PRINT_SURVIVORS, failures, stopping, uninterrupted
from .panes.supervisor import sweep_limits
from .queue import resume as queue
from .quoting import word
from .server import SERVER, Server

_LEFT = f"left {SERVER} #{{session_id}} #{{pane_id}} #{{@nx_job}}"


def kill(node: Node, server: Server, names: Sequence[str], stop: Stop, check: bool) -> dict[str, NexusError | None]:
    state = node.run(read_state(server, for_changes=True))
    selections, results = state.select_each(names)
    named = {record.id for each in selections.values() for record in each.records}
    # First, or ending one would start the next.
    if not check and (waiting := [record.id for record in state.to_start if record.id in named]):
        node.run(queue.withdraw(server, state, queue.KILLED, waiting))
        state = node.run(read_state(server, for_changes=True))
        selections, results = state.select_each(names)
    done = node.run(end(server, state, selections, stop)) if selections and not check else dict.fromkeys(selections)
    return {name: results.get(name) or done[name] for name in names}


def end(
    server: Server, state: ServerState, selections: Mapping[str, Selection], stop: Stop
) -> Plan[dict[str, NexusError | None]]:
    """A window that is linked into a session which stays goes on running there."""
    sessions = {each.panes[0].session_id for each in selections.values() if each.panes and each.whole_session}
    named = {pane.id for each in selections.values() if not each.whole_session for pane in each.panes}
    staying = {pane.id for pane in state.panes if pane.session_id not in sessions} - named
    panes = [pane for pane in state.panes if pane.id not in staying]
    records = [record for each in selections.values() for record in each.records]
    emptied = [name for name, own in state.sessions.items() if own[0].session_id in sessions or _within(own, named)]
    noted = [Fate(fates.KILLED, "", name) for name in emptied]
    noted += [Fate(fates.KILLED if each.status == EXITED else fates.FORGOTTEN, "", each.name) for each in records]
    commands = [
        *(f"kill-pane -t {word(each)}" for each in named),
        *(f"kill-session -t {word(each)}" for each in sessions),
    ]
    stopper = stopping(state, panes, selections.values(), "kill", stop)
    script = uninterrupted(
        fates.note(state.directory, noted),
        stopper,
        _removing("nx_source_if_still_on" if stopper else "nx_source_on", state, commands),
        _retiring(state, panes, records, "killed"),
        _resuming(server, state),
        PRINT_SURVIVORS if stopper else "",
    )

    def parse(said: str) -> dict[str, NexusError | None]:
        left, failed = _left(said, state), failures(said, selections)
        stayed = NexusError("tmux has not removed it")
        return {name: failed[name] or (stayed if _stays(each, left) else None) for name, each in selections.items()}

    seconds = stop.seconds(len(panes) + len(records) // 10) + (queue.QUEUE_SECONDS if state.to_start else 0)
    return server.plan(script, parse, changes=True, seconds=seconds)


def _resuming(server: Server, state: ServerState) -> str:
    return f"{{ {queue.resuming(server, state)} >/dev/null 2>&1 || :; }}" if state.to_start else ""


def reap(node: Node, server: Server, sessions: Sequence[Session]) -> dict[str, bool | NexusError]:
    state = node.run(read_state(server))
    found, _ = state.select_each([session.name for session in sessions])
    same = [each for each in sessions if each.name in found and _is_unchanged(each, found[each.name])]
    sweep = call("nx_sweep_now_and_then", state.directory, *sweep_limits(server.settings))
    reaped = node.run(_reaping(server, state, same, then=sweep)) if same else set()
    queue.resume(node, server, state)
    return {session.name: session.name in reaped for session in sessions}


def reap_if_succeeded(server: Server, name: str, seen: ServerState) -> Plan[None]:
    sessions = [each for each in sessions_of(server.mux, seen) if each.name == name and each.exit_code == 0]
    plan = _reaping(server, seen, [each for each in sessions if not each.removed])
    return Plan(plan.script if sessions else "", ignore, plan.setup, plan.changes, plan.seconds)


def _reaping(server: Server, state: ServerState, sessions: Sequence[Session], then: str = "") -> Plan[set[str]]:
    """The names of those that have gone."""
    selections = {session.name: state.select(session.name) for session in sessions}
    panes = [pane for each in selections.values() for pane in each.panes]
    records = [record for each in selections.values() for record in each.records]
    # A lost job stays in the snapshots that hold it.
    ended = [Fate(fates.KILLED, "", session.name) for session in sessions if session.status == EXITED]
    commands = [_if_still_exited(each, own[0]) for each in sessions if (own := selections[each.name].panes)]
    script = uninterrupted(
        fates.note(state.directory, ended),
        _removing("nx_source_on", state, commands),
        _retiring(state, panes, records, "reaped"),
        then,
    )

    def parse(said: str) -> set[str]:
        left = _left(said, state)
        return {name for name, selection in selections.items() if not _stays(selection, left)}

    return server.plan(script, parse, changes=True, seconds=10 + len(panes) / 10)


def _within(panes: Iterable[Pane], ids: set[str]) -> bool:
    return all(pane.id in ids for pane in panes)


def _is_unchanged(session: Session, found: Selection) -> bool:
    if found.panes:
        created = timestamp(int(found.panes[0].details["session_created"]))
        return not session.is_only_a_record and created == session.created
    is_over = not any(each.alive or each.ticket or each.is_revived for each in found.records)
    return is_over and any(record.id == session.job for record in found.records)


def _if_still_exited(session: Session, pane: Pane) -> str:
    """A live pane spares it. So does one that has failed since a clean exit was listed."""
    failed = "#{?pane_dead_status,x,}#{?@nx_status,x,}#{?pane_dead_signal,x,}" if session.exit_code == 0 else ""
    unchanged, target = f"#{{==:#{{W:#{{P:#{{?pane_dead,{failed},x}}}}}},}}", word(pane.session_id)
    condition = f"if-shell -F -t {word(f'{pane.session_id}:')} {word(unchanged)}"
    return f"has-session -t {target} ; {condition} {word(f'kill-session -t {target}')}"


def _removing(function: str, state: ServerState, commands: Sequence[str]) -> str:
    listing = f"list-panes -a -F {word(_LEFT)}"
    return call(function, state.server, "\n".join([*commands, listing])) if commands else ""


def _retiring(state: ServerState, panes: Sequence[Pane], records: Sequence[Record], how: str) -> str:
    names = [each for pane in panes if pane.job for each in (pane.job, pane.session)]
    return call("nx_retire_gone", _LEFT, state.directory, how, " ".join(record.id for record in records), *names)


def _left(said: str, state: ServerState) -> set[tuple[str, str]]:
    """The session and id of each pane that is still there, and the id of each record that is still listed."""
    panes = re.findall(rf"^left {state.server} (\S+) (\S+)", said, re.MULTILINE)
    return {*panes, *(("", job) for job in re.findall(r"^listed (\w+)$", said, re.MULTILINE))}


def _stays(selection: Selection, left: set[tuple[str, str]]) -> bool:
    places = [*((pane.session_id, pane.id) for pane in selection.panes), *(("", each.id) for each in selection.records)]
    return not left.isdisjoint(places)
