"""Queueing jobs on a node, and taking them from there to another."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..errors import NexusError, NoSuchDirectory, NotFound
from ..jobs.queue import Enqueued, QueueEntry, queue_entry
from ..jobs.state import Pane, Selection, ServerState, job_of
from ..jobs.stop import Stop
from ..model import Launch, Start
from ..mux.registry import nexus_server
from ..node import Node, succeeded
from ..shell import Plan, Reply, call, ignore, quote_path
from .existing import start_check
from .listing import identify


@dataclass(frozen=True)
class Backlog:
    place: str
    state: ServerState
    slots: int
    unfit: NexusError | None  # why the jobs could not start there

    @cached_property
    def names(self) -> set[str]:
        return {*self.state.sessions, *self.state.orphans}

    def work(self, replaced: Collection[str]) -> int:
        """The jobs that have a slot or wait for one, but for those of these names."""
        running = [
            pane.session for pane in self.state.panes if not pane.dead and pane.launch and pane.launch.needs_slot
        ]
        return sum(name not in replaced for name in (*running, *(record.name for record in self.state.queued)))


def backlog(node: Node, launches: Sequence[Launch], verify: bool) -> Backlog:
    """Each directory is checked, and each program in one of them. A log is not, since that would make it."""

    def parse(reply: Reply) -> None:
        if reply.status:
            raise NoSuchDirectory(f"The directory {reply.text.strip()} does not exist")

    directories = dict.fromkeys(quote_path(each.directory) for each in launches)
    by_program = {each.program: each for each in launches}.values()
    checks = [start_check(node, launch, Start(verify=verify), check=True) for launch in by_program]
    checks.append(Plan(call("nx_check_directories", *directories), parse, seconds=1 + len(directories) / 100))
    plans: list[Plan[Any]] = [identify(node), nexus_server(node.settings).state(), *checks]
    place, state, *verdicts = node.attempt(plans)
    return Backlog(succeeded(place), succeeded(state), node.settings.slot_count, next(filter(None, verdicts), None))


def enqueue(node: Node, seen: ServerState, entries: Sequence[QueueEntry]) -> Enqueued:
    return node.run(nexus_server(node.settings).enqueue(seen, entries))


@dataclass(frozen=True)
class Leaving:
    """Jobs that are to be moved away."""

    state: ServerState
    entries: dict[str, QueueEntry]
    refused: dict[str, NexusError]


def leaving(node: Node, names: Sequence[str]) -> Leaving:
    state = node.run(nexus_server(node.settings).state(secrets=True))
    found, refused = state.select_each(names)
    refused.update({name: NexusError(why) for name, each in found.items() if (why := _why_it_stays(each))})
    return Leaving(
        state, {name: queue_entry(each.main) for name, each in found.items() if name not in refused}, refused
    )


def hold(node: Node, going: Leaving, jobs: Sequence[str]) -> set[str]:
    """Gives those that nobody else can start or move now. Should the move break off, they are listed as lost."""
    return node.run(nexus_server(node.settings).hold(going.state, jobs))


def put_back(node: Node, going: Leaving, jobs: Sequence[str]) -> None:
    _note(node, going, "kept", jobs)
    waiting = {record.id for record in going.state.to_start}.intersection(jobs)
    if entries := [each for each in going.entries.values() if each.id in waiting]:
        enqueue(node, node.run(nexus_server(node.settings).state()), sorted(entries, key=lambda each: each.id))


def let_go(node: Node, going: Leaving, moved: Sequence[QueueEntry], to: str) -> dict[str, NexusError]:
    """The failures."""
    _note(node, going, f"moved {to}", [each.id for each in moved])
    ended = nexus_server(node.settings).kill(node, [each.name for each in moved], Stop(), check=False)
    return {name: error for name, error in ended.items() if error and not isinstance(error, NotFound)}


def _note(node: Node, going: Leaving, event: str, jobs: Sequence[str]) -> None:
    node.run(Plan(call("nx_note_status", going.state.directory, event, *jobs), ignore, changes=True))


def _why_it_stays(selection: Selection) -> str:
    job = selection.main
    if len(selection.subjects) > 1 or not (selection.whole_session and job.launch and job.launch.command_line):
        return "Only a session with one command can be moved. For others there are snapshot and restore"
    if not job_of(job):
        return "It has no record, since an older nx has started it"
    if job.launch.resume:
        return "A coding agent cannot be moved, since its conversation is on its node"
    is_running = not job.dead if isinstance(job, Pane) else "command" in job.alive
    return "It is running, so it stays" if is_running else ""
