"""Running a session's commands again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ... import advice, launcher
from ...errors import NexusError, NoSuchDirectory
from ...jobs.queue import queue_entry
from ...jobs.record import Record
from ...jobs.state import Pane, Selection, ServerState
from ...jobs.stop import Stop
from ...model import DEFAULT_SIZE, Launch, Start
from ...node import Node
from ...shell import Plan, Reply, call, quote_path, token
from ...workspace.spec import PaneSpec
from .panes.agent_hook import conversation_in
from .panes.spawn import PRINT_RESTART_NOTICE, Spawner, new_session, resized, session_defaults, set_variables, spawning
from .panes.state import read_state
from .panes.stop import PRINT_SURVIVORS, failures, stopping, uninterrupted, would_vanish
from .queue.enqueue import enqueue
from .queue.resume import resume
from .quoting import unescaped, word
from .server import Server
from .workspace.metadata import PANE, note, noted
from .workspace.typing import Typist, pending, typable

Failures = dict[str, "NexusError | None"]
_NO_DIRECTORY = 4


def restart(
    node: Node, server: Server, names: Sequence[str], stop: Stop, variables: Mapping[str, str], check: bool
) -> dict[str, bool | NexusError]:
    """True for a job that waits in the queue now."""
    state = node.run(read_state(server, for_changes=True))
    selected, errors = state.select_each(names)
    found = {name: _with_variables(each, variables) for name, each in selected.items()}
    results: Failures = {name: errors.get(name) or _refusal(found[name], stop) for name in names}
    running = [name for name, each in found.items() if _runs(each)]

    def ready(among: Sequence[str]) -> list[str]:
        return [name for name in among if not results[name]]

    submitted = [name for name, each in found.items() if _needs_slot(each)]
    # Nothing is stopped that could not start again.
    unsure = names if check else list({*running, *submitted})
    results.update(node.each(ready(unsure), lambda name: _look_at_directories(found[name])))
    if check:
        return {name: error or False for name, error in results.items()}
    caller = launcher.read_caller(node)
    if stoppable := ready(running):
        results.update(node.run(_stop(server, state, {name: found[name] for name in stoppable}, stop)))
    started: set[str] = set()

    def start(name: str) -> Plan[None]:
        return _start(server, state, name, caller, found[name], stop.force, started)

    results.update(node.each([name for name in ready(names) if not _needs_slot(found[name])], start))
    if entries := {name: queue_entry(found[name].main) for name in ready(submitted)}:
        outrun = node.run(enqueue(server, state, sorted(entries.values(), key=lambda each: each.id))).outrun
        changed = NexusError("Somebody else has just restarted or removed it")
        results.update({name: changed for name, entry in entries.items() if entry.id in outrun})
    else:
        resume(node, server, state)
    waiting = {record.name for record in node.run(read_state(server)).queued} if entries else set()
    return {name: error or name in waiting for name, error in results.items()}


def _refusal(selection: Selection, stop: Stop) -> NexusError | None:
    if any(record.ticket for record in selection.records):
        return NexusError("It is queued already")
    if _runs(selection) and not stop.force:
        return NexusError(f"It is still running. To stop it first, {advice.FORCE}")
    if _needs_slot(selection) and len(selection.subjects) > 1:
        return NexusError("It would go back into the queue, so kill the other panes of its session first")
    return None


def _needs_slot(selection: Selection) -> bool:
    return any(each.launch and each.launch.needs_slot for each in selection.subjects)


def _with_variables(selection: Selection, variables: Mapping[str, str]) -> Selection:
    def changed(launch: Launch) -> Launch:
        return replace(launch, environment={**launch.environment, **variables})

    panes = [replace(pane, launch=changed(pane.launch)) if pane.launch else pane for pane in selection.panes]
    return replace(
        selection, panes=panes, records=[replace(each, launch=changed(each.launch)) for each in selection.records]
    )


def _runs(selection: Selection) -> bool:
    return any(not pane.dead for pane in selection.panes) or any("command" in each.alive for each in selection.records)


def _look_at_directories(selection: Selection) -> Plan[None]:
    def parse(reply: Reply) -> None:
        if reply.status == _NO_DIRECTORY:
            raise NoSuchDirectory(f"The directory {reply.text.strip()} is gone")

    paths = [quote_path(each.launch.directory) for each in selection.subjects if each.launch]
    return Plan(f"{call('nx_check_directories', *paths)} || return {_NO_DIRECTORY}", parse)


def _stop(server: Server, state: ServerState, selections: dict[str, Selection], stop: Stop) -> Plan[Failures]:
    panes = [pane for each in selections.values() for pane in each.panes]
    script = uninterrupted(stopping(state, panes, selections.values(), "restart", stop), PRINT_SURVIVORS)
    return server.plan(script, lambda said: failures(said, selections), changes=True, seconds=stop.seconds(len(panes)))


def _start(
    server: Server, state: ServerState, name: str, caller: str, selection: Selection, force: bool, started: set[str]
) -> Plan[None]:
    """`started` has the panes that other names have led to."""
    session = selection.panes[0].session if selection.panes else name
    spawner, typist = Spawner(server, state.directory, session, caller), Typist()
    panes = {pane.id: pane for pane in selection.panes if pane.id not in started}
    started.update(panes)
    lines = [line for pane in panes.values() for line in _respawn(spawner, typist, pane, force)]
    if selection.records:
        lines.append(" ; ".join(_recreate(spawner, selection.records)))
    directories = _look_at_directories(selection)
    guard = f"{call('nx_same_server', state.server)} || return" if selection.panes else ""
    sourcing = f"{server.source(spawning(lines))} || return"
    script = [guard, directories.script, *spawner.openings, sourcing, typist.script]

    def parse(reply: Reply) -> None:
        directories.parse(reply)
        if untyped := typist.problem(server.checked(reply)):
            raise NexusError(f"It was restarted, but {untyped}")

    return Plan(
        "\n".join(script), parse, server.setup, changes=True, seconds=typist.seconds, fresh_login=not state.server
    )


def _respawn(spawner: Spawner, typist: Typist, pane: Pane, force: bool) -> list[str]:
    row, target = pane.details, word(pane.id)
    command = f"respawn-pane -k -t {target}" if force else f"respawn-pane -t {target}"
    commands = [command, f"set-option -pqu -t {target} @nx_stopping"]
    if pane.launch:
        known = noted(PANE, row)
        spec = typable(PaneSpec(pane.launch, known.get("commands", ())))
        has_pipe = row["pane_pipe"] == "1" and bool(pane.job or not pane.launch.log)
        known["conversation"] = conversation_in(row["@nx_mark"]) or known.get("conversation", "")
        commands = spawner.pane(
            command,
            target,
            spec.launch.resumed(known["conversation"]),
            remembered=spec.launch,
            job=pane.job,
            first=[PRINT_RESTART_NOTICE],
            has_pipe=has_pipe,
            earlier_output=True,
        )
        commands += [f"set-option -pqu -t {target} pane-died[70]", *typist.enlist(target, spec)[1]]
        commands.append(note(PANE, target, PaneSpec(**{**known, "typed": "", "unread": ""})))
        if known.get("digest") and not spec.lines:  # its commands are not known here, but `apply` knows them
            commands += pending(target, token())
    if would_vanish(pane) and not pane.dead:
        commands.append(f"set-option -pu -t {target} remain-on-exit")
    if row["window_panes"] != "1":
        return [" ; ".join(commands)]
    # Respawning wipes the screen, so push the last run's end into the history first.
    size = pane.size or DEFAULT_SIZE
    return [f"resize-window -t {target} -y 1", " ; ".join(commands), " ; ".join(resized(target, size))]


def _recreate(spawner: Spawner, records: Sequence[Record]) -> list[str]:
    """A session with a window for each job."""
    target, start = word(f"={spawner.name}:"), Start(records[0].size or DEFAULT_SIZE)
    commands: list[str] = []
    for record in records:
        command = f"new-window -t {target}" if commands else new_session(unescaped(spawner.name), start.size)
        launch, first = record.launch.resumed(record.conversation), [PRINT_RESTART_NOTICE]
        commands += spawner.pane(
            command, target, launch, job=record.id, start=start, first=first, remembered=record.launch
        )
        commands += [note(PANE, target, PaneSpec(conversation=record.conversation))] if record.conversation else []
        commands += resized(target, start.size)
    return [*commands, *session_defaults(target), *set_variables(target, records[0].launch.environment)]
