"""Looks at all the hosts, and only then gives each its share of the jobs."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..module_utils import advice
from ..module_utils.ansible_adapter import Operation, Options, Result
from ..module_utils.errors import Invalid, NexusError, NotInstalled, Unreachable, from_data
from ..module_utils.jobs.queue import QueueEntry
from ..module_utils.jobs.record import new_ids
from ..module_utils.jobs.stop import Stop
from ..module_utils.launch_options import launch_on
from ..module_utils.model import Launch, Target, count, parse_size
from ..module_utils.mux.registry import DEFAULT
from ..module_utils.node import Node
from ..module_utils.operations import lifecycle, queue
from ..module_utils.operations.queue import Backlog
from ..plugin_utils.aliases import first_names
from ..plugin_utils.launch_defaults import with_launch_defaults
from ..plugin_utils.node_action import NodeAction, OptionsFor
from ..plugin_utils.sweeps.combinations import jobs_of
from ..plugin_utils.sweeps.placement import place
from ..plugin_utils.transport.ansible_internals import PlayHost, Variable


class ActionModule(NodeAction):
    _supports_async = False

    def starts_sessions(self, options: Options) -> bool:
        return True

    def fans_out(self, task_vars: dict[str, Any]) -> bool:
        return bool(self._task.run_once)

    def operation(self, module: Any) -> Operation:
        return _queue_all

    def task_options(self, options: Options, task_vars: dict[str, Any]) -> Options:
        parse_size(options["size"])
        return {**options, "jobs": jobs_of(options)}

    def host_options(self, host: str, options: Options, variable: Variable) -> Options:
        return with_launch_defaults(options, self.request, variable) if self.request else options

    def on_batch(
        self, names: list[str], operation: Operation, options_for: OptionsFor, task_vars: dict[str, Any]
    ) -> dict[str, Result]:
        answers = self.on_hosts(names, _look, options_for, task_vars)
        errors = {host: _about(host, from_data(answer)) for host, answer in answers.items() if "error" in answer}
        looks = {host: answers[host] for host in first_names(answers).values() if host not in errors}
        for error in errors.values():
            if not (looks and isinstance(error, Unreachable | NotInstalled)):
                raise error
        options = next(iter(looks.values()))["options"]
        backlogs = {host: look["backlog"] for host, look in looks.items()}
        _refuse_unfit(options, backlogs)
        names_now = {job["name"] for job in options["jobs"]}
        shares = place(len(names_now), {host: (each.work(names_now), each.slots) for host, each in backlogs.items()})

        def serve(node: Node, own: Options, check: bool) -> Result:
            return _queue(node, own, backlogs[node.name], shares[node.name], check)

        def seen_options(host: PlayHost) -> Options:
            return dict(looks[host.name]["options"])

        left_out = {host: {"changed": False, "warning": f"it was left out: {answers[host]['msg']}"} for host in errors}
        busy = [host for host in looks if shares[host] or options["replace"]]
        return {**self.on_hosts(busy, serve, seen_options, task_vars), **left_out}


def _about(host: str, error: NexusError) -> NexusError:
    return error.about(f"Nothing was queued: {host}")


def _launch(node: Node, options: Options, job: Options) -> Launch:
    return launch_on(node, {**options, **job, "directory": job["directory"] or options["directory"]}, needs_slot=True)


def _look(node: Node, options: Options, check: bool) -> Result:
    kinds = {(job["directory"], *job["argv"][:1]): job for job in options["jobs"]}
    sample = [_launch(node, options, job) for job in kinds.values()]
    if node.settings.gpus and "CUDA_VISIBLE_DEVICES" in options["environment"]:
        raise Invalid("Its slots set CUDA_VISIBLE_DEVICES, so that no two jobs share a GPU. Leave that variable out.")
    found = queue.backlog(node, [] if check and options["copy"] else sample, options["verify"])
    return {"place": found.place, "backlog": found, "options": options}


def _refuse_unfit(options: Options, backlogs: Mapping[str, Backlog]) -> None:
    names = {job["name"] for job in options["jobs"]}
    taken = [f"{host}/{name}" for host, each in backlogs.items() for name in sorted(each.names & names)]
    if taken and not options["replace"]:
        others = f" and {count(len(taken) - 1, 'other')}" if len(taken) > 1 else ""
        raise NexusError(
            f"Nothing was queued, since there is {taken[0]}{others} already. To end that, {advice.REPLACE}"
        )
    for host, each in backlogs.items():
        if each.unfit:
            raise _about(host, each.unfit)


def _queue_all(node: Node, options: Options, check: bool) -> Result:
    found = _look(node, options, check)["backlog"]
    _refuse_unfit(options, {node.name: found})
    return _queue(node, options, found, range(len(options["jobs"])), check)


def _queue(node: Node, options: Options, found: Backlog, share: Sequence[int], check: bool) -> Result:
    jobs, size = [options["jobs"][number] for number in share], parse_size(options["size"])
    entries = [
        QueueEntry(record, job["name"], _launch(node, options, job), size)
        for record, job in zip(new_ids(len(jobs)), jobs, strict=True)
    ]
    old = [Target(job["name"], DEFAULT) for job in options["jobs"] if job["name"] in found.names]
    if old and not check:
        for target, error in lifecycle.kill(node, old, Stop(), check).ignoring_missing().failed.items():
            raise error.about(f"Nothing was queued there: {target.name}")
    warning = queue.enqueue(node, found.state, entries).warning if entries and not check else ""
    sessions = [
        {"name": each.name, "mux": DEFAULT, "job": None if check else each.id, "command_line": each.launch.command_line}
        for each in entries
    ]
    return {
        "changed": bool(entries or old),
        "sessions": sessions,
        "replaced": [each.name for each in old],
        "warning": warning,
    }
