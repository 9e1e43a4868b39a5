"""Killing sessions and panes, and reaping those that have exited."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from ...errors import NexusError
from ...jobs import fates
from ...jobs.fates import Fate
from ...jobs.state import Pane, Selection, ServerState
from ...model import EXITED, Session, timestamp
from ...node import Node
from ...shell import Plan, call
from . import stopping
from .server import Server
from .startup import on_running_server
from .state import read_state
from .supervisor import sweep_limits
from .text import word


def kill(node: Node, server: Server, names: Sequence[str], grace: float, check: bool) -> dict[str, NexusError | None]:
    state = node.run(read_state(server, for_changes=True))
    selections, results = state.select_each(names)
    done = node.run(end(server, state, selections, grace)) if selections and not check else dict.fromkeys(selections)
    return {name: results.get(name) or done[name] for name in names}


def end(
    server: Server, state: ServerState, selections: Mapping[str, Selection], grace: float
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
    script = [
        fates.note(state.directory, noted),
        stopping.stop(state, panes, selections.values(), "kill", grace),
        _removing(state, commands, panes, [record.id for record in records], "killed"),
        'nx_print_survivors "$nx_left"',
    ]

    def parse(said: str) -> dict[str, NexusError | None]:
        left, failures = _left(said, state), stopping.failures(said, selections)
        stayed = NexusError("tmux has not removed it")
        return {name: failures[name] or (stayed if _stays(each, left) else None) for name, each in selections.items()}

    seconds = stopping.seconds(panes, grace)
    return server.plan(stopping.unstoppable(state, "\n".join(script)), parse, changes=True, seconds=seconds)


def reap(node: Node, server: Server, sessions: Sequence[Session]) -> dict[str, bool | NexusError]:
    state = node.run(read_state(server))
    found, _ = state.select_each([session.name for session in sessions])
    same = [each for each in sessions if each.name in found and _is_unchanged(each, found[each.name])]
    selections = {session.name: found[session.name] for session in same}
    records = [record for each in selections.values() for record in each.records]
    # A lost job stays in the snapshots that hold it.
    ended = [Fate(fates.KILLED, "", session.name) for session in same if session.status == EXITED]
    commands = [_if_still_exited(each, found[each.name].panes[0]) for each in same if found[each.name].panes]
    panes = [pane for each in selections.values() for pane in each.panes]
    script = [
        fates.note(state.directory, ended),
        _removing(state, commands, panes, [record.id for record in records], "reaped"),
        f"{call('nx_sweep_now_and_then', state.directory, *sweep_limits(server.settings))} >/dev/null 2>&1",
        "exit 0",
    ]
    plan = server.plan(stopping.unstoppable(state, "\n".join(script)), str, changes=True, seconds=10 + len(panes) / 10)
    left = _left(node.run(plan), state) if same else set()
    return {each.name: each.name in selections and not _stays(selections[each.name], left) for each in sessions}


def _within(panes: Iterable[Pane], ids: set[str]) -> bool:
    return all(pane.id in ids for pane in panes)


def _is_unchanged(session: Session, found: Selection) -> bool:
    if found.panes:
        created = timestamp(int(found.panes[0].details["session_created"]))
        return not session.is_only_a_record and created == session.created
    return any(record.id == session.job for record in found.records) and not any(each.alive for each in found.records)


def _if_still_exited(session: Session, pane: Pane) -> str:
    """A live pane spares it. So does one that has failed since a clean exit was listed."""
    failed = "#{?pane_dead_status,x,}#{?@nx_status,x,}#{?pane_dead_signal,x,}" if session.exit_code == 0 else ""
    unchanged, target = f"#{{==:#{{W:#{{P:#{{?pane_dead,{failed},x}}}}}},}}", word(pane.session_id)
    condition = f"if-shell -F -t {word(f'{pane.session_id}:')} {word(unchanged)}"
    return f"has-session -t {target} ; {condition} {word(f'kill-session -t {target}')}"


def _removing(
    state: ServerState, commands: Sequence[str], panes: Sequence[Pane], records: Sequence[str], how: str
) -> str:
    """Shell that runs the commands, prints what is left, and takes the jobs that have gone off the list."""
    names = [each for pane in panes if pane.job for each in (pane.job, pane.session)]
    lines = [f"{on_running_server(commands)} >/dev/null 2>&1"] if commands else []
    lines.append(f"{call('nx_retire_gone', state.directory, how, ' '.join(records), *names)} || exit")
    return "\n".join(lines)


def _left(said: str, state: ServerState) -> set[tuple[str, str]]:
    """The session and id of each pane that is still there, and the id of each record that is still listed."""
    panes = re.findall(rf"^left {state.server} (\S+) (\S+)", said, re.MULTILINE)
    return {*panes, *(("", job) for job in re.findall(r"^listed (\w+)$", said, re.MULTILINE))}


def _stays(selection: Selection, left: set[tuple[str, str]]) -> bool:
    places = [*((pane.session_id, pane.id) for pane in selection.panes), *(("", each.id) for each in selection.records)]
    return not left.isdisjoint(places)
