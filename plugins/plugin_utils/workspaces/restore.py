"""A snapshot, node by node."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...module_utils import advice
from ...module_utils.jobs import fates
from ...module_utils.jobs.fates import Fate, Fates
from ...module_utils.model import EXITED, QUEUED, RUNNING
from ...module_utils.node import Node
from ...module_utils.operations.workspace import Converged, NodeState, converge
from ...module_utils.shell import Plan, ignore
from ...module_utils.workspace.diff import Change, creation
from ...module_utils.workspace.live import LiveSession
from ...module_utils.workspace.spec import PaneSpec
from . import snapshot_store
from .snapshot import Entry

Environments = Mapping[str, Mapping[str, str]]  # by job


@dataclass(frozen=True)
class Restoring:
    entries: Sequence[Entry]
    to: str = ""
    elsewhere: Mapping[str, Fates] = field(default_factory=dict)  # from the nodes that the sessions are moved from
    moved: Mapping[str, Fates] = field(default_factory=dict)  # from the nodes that they may have been moved to
    environments: Environments = field(default_factory=dict)  # from the nodes that the sessions are moved from

    def destination(self, entry: Entry) -> str:
        return self.to or entry.node

    @cached_property
    def nodes(self) -> set[str]:
        return set(map(self.destination, self.entries))

    def run(self, node: Node, check: bool) -> Converged:
        entries: dict[str, Entry] = {}
        own = [entry for entry in self.entries if self.destination(entry) == node.name]
        values = {**self.environments, **withheld_values(node, own)}
        own = [_with_values(entry, values) for entry in own]

        def decide(found: NodeState) -> list[Change]:
            known = {**self.elsewhere, node.name: found.fates}
            # Of two with one name, the first: the other stays in the snapshot.
            for entry in snapshot_store.still_wanted(own, [fate for each in known.values() for fate in each.sessions]):
                entries.setdefault(entry.name, entry)
            others = {name: each for name, each in self.moved.items() if name != node.name}
            return [_change(entry, node.name, found, known.get(entry.node), others) for entry in entries.values()]

        result = converge(node, decide, check, with_fates=True)
        made = [entries[each.name] for each in result.done if each.new and not check]
        if made:
            noted = [_restored(entry, node.name, result.server_id) for entry in made]
            node.run(Plan(fates.note(result.directory, noted), ignore, changes=True))
        return result


def withheld_values(node: Node, entries: Sequence[Entry]) -> Environments:
    """A published snapshot has only the names of a job's variables. Its record has the values."""
    jobs = {pane.job for entry in entries for pane in entry.session.panes if pane.job and pane.withheld}
    found = node.run(fates.environments(node.settings, sorted(jobs))) if jobs else {}
    return {job: variables for job, variables in found.items() if variables}


def _with_values(entry: Entry, values: Environments) -> Entry:
    def completed(pane: PaneSpec) -> PaneSpec:
        known = {name: value for name, value in values.get(pane.job, {}).items() if name in pane.withheld}
        launch = replace(pane.launch, environment={**pane.launch.environment, **known})
        return replace(pane, launch=launch, withheld=tuple(name for name in pane.withheld if name not in known))

    session = entry.session.with_panes(completed)
    if entry.session.panes[0].withheld and not (session.owner or session.environment):  # as `new` has made it
        session = replace(session, environment=session.panes[0].launch.environment)
    return replace(entry, session=session)


def _restored(entry: Entry, node: str, server: str) -> Fate:
    source = "" if entry.node == node else entry.node
    return Fate(fates.RESTORED, source, entry.name, from_server=entry.server_id, to_server=server)


def _change(entry: Entry, node: str, found: NodeState, at_source: Fates | None, others: Mapping[str, Fates]) -> Change:
    if live := found.sessions.get(entry.name):
        refusal = "" if _is_the_same(entry, node, live, found) else f"Another session is called '{entry.name}' there"
        return Change(entry.name, False, refusal=refusal)
    saved = entry.session
    for name, session in found.sessions.items() if saved.jobs else ():
        if saved.jobs & {pane.job for pane in session.panes}:
            return Change(entry.name, False, notes=[f"its job is in the session '{name}' now"])
    if _has_outlived_its_pane(saved.jobs, found.fates, at_source):
        return Change(
            entry.name, False, refusal=f"Its command has outlived its pane: {advice.FORCED_RESTART} starts it anew"
        )
    theirs = at_source.jobs if at_source and entry.node != node else {}
    if any(theirs[job].status == QUEUED for job in saved.jobs & theirs.keys()):
        return Change(entry.name, False, refusal=f"It is queued on {entry.node}, and would run twice. Move it instead")
    copies = [(name, job, each.jobs[job]) for name, each in others.items() for job in saved.jobs & each.jobs.keys()]
    if running := [name for name, _, fate in copies if fate.status in (QUEUED, RUNNING)]:
        return Change(entry.name, False, notes=[f"its job runs on {running[0]} now"])

    def without_later_runs(pane: PaneSpec) -> PaneSpec:
        fate = found.fates.jobs.get(pane.job)
        return replace(pane, job="") if pane.exit_code is not None and fate and fate.status != EXITED else pane

    jobs = {**(at_source.jobs if at_source else {}), **found.fates.jobs}
    jobs.update({job: fate for _, job, fate in copies if fate.status == EXITED})
    spec = snapshot_store.with_exit_codes(entry, jobs).session.with_panes(without_later_runs)
    if names := _withheld([pane for pane in spec.panes if pane.launch.command_line and pane.exit_code is None]):
        refusal = f"It was not run, since neither the snapshot nor a record on {entry.node} gave the value of {names}"
        return Change(entry.name, False, refusal=refusal)
    change = creation(spec, declared=False)
    if names := _withheld(spec.panes):
        change.notes.append(f"it lacks {names}: the snapshot holds no values")
    if at_source is None and any(pane.job and pane.exit_code is None for pane in saved.panes):
        change.notes.append(f"{entry.node} could not be asked whether it has finished since the snapshot")
    return change


def _withheld(panes: Sequence[PaneSpec]) -> str:
    return ", ".join(dict.fromkeys(name for pane in panes for name in pane.withheld))


def _has_outlived_its_pane(jobs: Collection[str], here: Fates, at_source: Fates | None) -> bool:
    """A job that runs in its pane at the source may be copied."""
    theirs = [fate for job, fate in (at_source or Fates()).jobs.items() if job in jobs and fate.status != RUNNING]
    return any(fate.runs_on for fate in [*theirs, *(here.jobs[job] for job in jobs if job in here.jobs)])


def _is_the_same(entry: Entry, node: str, live: LiveSession, found: NodeState) -> bool:
    saved = entry.session
    restored = any(
        (fate.node, fate.name, fate.to_server) == (entry.node, entry.name, found.server_id)
        for fate in found.fates.sessions
    )
    if saved.jobs & {pane.job for pane in live.panes} or (restored and not saved.jobs):
        return True
    if entry.node != node and entry.server_id != found.server_id:
        return False
    commands = {pane.launch.command_line for pane in saved.panes if pane.job}
    return not commands or not commands.isdisjoint(pane.command_line for pane in live.panes)
