"""Giving a session or a job another name."""

from __future__ import annotations

from ...errors import Invalid, NexusError
from ...jobs.state import Pane, Selection, ServerState
from ...node import Node
from ...shell import Plan, Reply, call, function, ignore
from .panes.spawn import stored_start
from .panes.state import read_state
from .queue import files
from .queue.resume import QUEUE_SECONDS, resume
from .quoting import check_name, literal, word
from .server import Server

_HAS_STARTED = 3


def rename(node: Node, server: Server, old: str, new: str, check: bool) -> None:
    check_name(new)
    state = node.run(read_state(server, for_changes=True))
    selection = state.select(old)
    if not selection.whole_session:
        raise Invalid("Only a session has a name, not a pane.")
    if new in state.sessions or new in state.orphans:
        raise NexusError(f"The name '{new}' is taken")
    if check:
        return
    node.run((_of_session if selection.panes else _of_records)(server, state, selection, new))
    if new not in {*(now := node.run(read_state(server))).sessions, *now.orphans}:
        raise NexusError(f"tmux has not renamed it to '{new}'")
    resume(node, server, now)


def _of_session(server: Server, state: ServerState, selection: Selection, new: str) -> Plan[None]:
    renaming = f"rename-session -t {word(selection.panes[0].session_id)} -- {word(literal(new))}"
    steps = [call("nx_source_on", state.server, renaming), '[ -z "$nx_sourced" ]']
    steps += [_noting(server, state, pane, new) for pane in selection.panes if pane.job]
    return server.plan(" && ".join(steps) + ' || { echo "$nx_sourced"; false; }', ignore, changes=True)


def _noting(server: Server, state: ServerState, pane: Pane, new: str) -> str:
    record = f"{state.directory}/{pane.job}"
    steps = [call("nx_note_name", record, new)]
    if pane.launch and pane.launch.restart:
        lines = stored_start(server, state.directory, new, pane.launch, pane.job, pane.size)
        steps += [
            files.furnishing(server, state.directory),
            call("nx_keep_start", record, lines, files.policy(pane.launch)),
        ]
    return " && ".join(steps)


def _of_records(server: Server, state: ServerState, selection: Selection, new: str) -> Plan[None]:
    def parse(reply: Reply) -> None:
        if reply.status == _HAS_STARTED:
            raise NexusError("It has just started, so rename it again")
        server.checked(reply)

    steps = [call("nx_check_names", new)]
    for each in selection.records:
        lines = stored_start(server, state.directory, new, each.launch, each.id, each.size)
        steps.append(call("nx_rename_record", each.id, new, lines))
    locking = call("nx_with_queue", state.directory, "nx_locked")
    script = f"{function('nx_locked', ' && '.join(steps))}\n{files.furnishing(server, state.directory)} && {locking}"
    return Plan(script, parse, server.setup, changes=True, seconds=QUEUE_SECONDS)
