"""Holds jobs where they are, queues them on the other host, and only then removes them."""

from dataclasses import replace
from typing import Any

from ..module_utils.ansible_adapter import Operation, Options, Result, report, targets
from ..module_utils.errors import Invalid, NexusError, ReplyLost, from_data
from ..module_utils.jobs.queue import QueueEntry
from ..module_utils.jobs.record import new_id
from ..module_utils.model import Target
from ..module_utils.mux.registry import DEFAULT
from ..module_utils.node import Node
from ..module_utils.operations import queue
from ..module_utils.operations.outcome import Outcome
from ..plugin_utils.node_action import NodeAction, OptionsFor
from ..plugin_utils.transport.ansible_internals import PlayHost


class ActionModule(NodeAction):
    _supports_async = False

    def starts_sessions(self, options: Options) -> bool:
        return True

    def fans_out(self, task_vars: dict[str, Any]) -> bool:
        return True

    def operation(self, module: Any) -> Operation:
        return lambda node, options, check: {"node": node}

    def task_options(self, options: Options, task_vars: dict[str, Any]) -> Options:
        if not self._task.run_once:
            raise Invalid("A move is between two hosts, so its task needs run_once.")
        if options["to"] not in task_vars["ansible_play_batch"]:
            raise Invalid(f"'{options['to']}' is not a node of the fleet, or the play leaves it out.")
        self._options = options
        return options

    def on_batch(
        self, names: list[str], operation: Operation, options_for: OptionsFor, task_vars: dict[str, Any]
    ) -> dict[str, Result]:
        shared = self._options

        def settings(host: PlayHost) -> Options:
            return self.with_settings(shared, host.variable)

        def from_host(source: Node, options: Options, check: bool) -> Result:
            return _move(source, destination["node"], options, check)

        destination = self.on_hosts([shared["to"]], operation, settings, task_vars)[shared["to"]]
        if "error" in destination:
            raise from_data(destination).about(shared["to"])
        named = {each["node"] for each in shared["targets"]}
        sources = [name for name in names if name != shared["to"] or name in named]
        # One after another, since all use the destination's connection.
        moved = {name: self.on_hosts([name], from_host, options_for, task_vars)[name] for name in sources}
        return {shared["to"]: {"changed": False, "sessions": []}, **moved} if named else moved


def _move(source: Node, destination: Node, options: Options, check: bool) -> Result:
    named = targets(options)
    if source.name == destination.name:
        raise Invalid(f"'{named[0].name}' is on {source.name} already.")
    if any(target.mux not in ("", DEFAULT) for target in named):
        raise Invalid("Only a job of the nexus tmux server can be moved.")
    going = queue.leaving(source, [target.name for target in named])
    copies = options["copies"].get(source.name, {})
    arriving = {
        name: _arriving(destination, each, options["directory"], copies) for name, each in going.entries.items()
    }
    uncopied = {name: copy for name, each in going.entries.items() if (copy := each.launch.copy) and copy not in copies}
    failed = dict(going.refused)
    if arriving:
        try:
            launches = [each.launch for name, each in arriving.items() if name not in uncopied]
            found = queue.backlog(destination, launches, verify=True)
        except NexusError as error:
            raise NexusError(f"Nothing was moved, since {destination.name} has failed: {error}") from None
        if found.unfit:
            raise found.unfit.about(f"Nothing was moved to {destination.name}")
        taken = NexusError(f"That name is taken on {destination.name}")
        failed.update(
            {name: NexusError(f"It is not moved without its copy, {copy}") for name, copy in uncopied.items()}
        )
        failed.update({name: taken for name in arriving if name in found.names})
        uncopied = {name: copy for name, copy in uncopied.items() if name not in found.names}
        if not check:
            failed.update(
                _hand_over(source, destination, going, found, {n: e for n, e in arriving.items() if n not in failed})
            )
    done = {Target(name, DEFAULT): each for name, each in arriving.items() if name not in failed}
    outcome = Outcome(done, {Target(name, DEFAULT): error for name, error in failed.items()})
    result = report(outcome, bool(done), lambda each: {"to": destination.name, "directory": each.launch.directory})
    for failure in result.get("failures", ()):
        failure["copy"] = uncopied.get(failure["name"], "")
    return result


def _arriving(destination: Node, entry: QueueEntry, directory: str, copies: Options) -> QueueEntry:
    launch = entry.launch
    old, new = (
        (launch.copy, copies.get(launch.copy, launch.copy)) if launch.copy else (launch.directory, launch.directory)
    )
    start = destination.path(directory) if directory else _rebased(launch.directory, old, new)
    log = _rebased(launch.log, old, new) if launch.copy else _rebased(launch.log, old, start)
    launch = replace(launch, directory=start, log=log, copy=launch.copy and new)
    return replace(entry, launch=launch, is_listed=False)


def _rebased(path: str, old: str, new: str) -> str:
    return new + path[len(old) :] if f"{path}/".startswith(f"{old}/") else path


def _hand_over(
    source: Node, destination: Node, going: queue.Leaving, found: queue.Backlog, arriving: dict[str, QueueEntry]
) -> dict[str, NexusError]:
    """The failures."""
    held = queue.hold(source, going, [each.id for each in arriving.values()])
    failed = {
        name: NexusError("It has just started, or another move has claimed it")
        for name, each in arriving.items()
        if each.id not in held
    }
    moving = sorted((each for each in arriving.values() if each.id in held), key=lambda each: each.id)
    if not moving:
        return failed
    try:
        queue.enqueue(destination, found.state, [replace(each, id=new_id()) for each in moving])
    except ReplyLost as error:
        unsure = NexusError(f"It does not start here any more, and may be on {destination.name}: {error}")
        return {**failed, **{each.name: unsure for each in moving}}
    except NexusError as error:
        queue.put_back(source, going, sorted(held))
        return {**failed, **{each.name: NexusError(f"It stays: {destination.name}: {error}") for each in moving}}
    left = queue.let_go(source, going, moving, destination.name)
    return {**failed, **{name: error.about("It was moved, but") for name, error in left.items()}}
