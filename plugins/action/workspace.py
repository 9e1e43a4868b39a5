"""The controller reads the workspace or the snapshot once, and gives each host its share."""

import functools
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..module_utils import advice
from ..module_utils.ansible_adapter import Operation, Options, Result, failure
from ..module_utils.errors import Invalid, NexusError, NotFound
from ..module_utils.jobs import fates
from ..module_utils.jobs.fates import Fates
from ..module_utils.model import count
from ..module_utils.node import Node
from ..module_utils.operations.workspace import Converged
from ..module_utils.workspace.diff import Change
from ..plugin_utils import files
from ..plugin_utils.host_patterns import patterns_to_change
from ..plugin_utils.node_action import NodeAction
from ..plugin_utils.playbooks import awx
from ..plugin_utils.playbooks.host_matching import HostMatcher
from ..plugin_utils.transport.ansible_internals import Variable
from ..plugin_utils.workspaces import apply, snapshot, snapshot_store, sources, workspace
from ..plugin_utils.workspaces.restore import Restoring, withheld_values


class ActionModule(NodeAction):
    _supports_async = False

    def operation(self, module: Any) -> Operation:
        return _serve

    def task_options(self, options: Options, task_vars: dict[str, Any]) -> Options:
        restoring = options["kind"] == "snapshot"
        content, source = _content(options, task_vars, snapshot.MAX_BYTES if restoring else workspace.MAX_BYTES)
        job = (self._restoring if restoring else self._applying)(content, source, options, task_vars)
        if self.request or awx.is_slice(task_vars.get):  # nx makes its own checks, and a slice may lack any host
            return {**options, "job": job}
        in_play, fleet = task_vars["ansible_play_hosts_all"], set(task_vars["groups"]["all"])
        if job.nodes and job.nodes.isdisjoint(in_play):
            remedy = f" To move sessions, use {advice.ONTO_ANOTHER_NODE}." * (restoring and not options["to"])
            nodes = ", ".join(sorted(job.nodes))
            raise Invalid(f"Nothing was done: this is for {nodes}, which the nodes or the limit leave out.{remedy}")
        # No host stands for a node that the inventory lacks, so the first one speaks for those.
        return {**options, "job": job, "strangers": {in_play[0]: sorted(job.nodes - fleet - set(in_play))}}

    def starts_sessions(self, options: Options) -> bool:
        return True

    def host_options(self, host: str, options: Options, variable: Variable) -> Options | None:
        return options if host in options["job"].nodes or options.get("strangers", {}).get(host) else None

    def _applying(self, content: Any, source: str, options: Options, task_vars: dict[str, Any]) -> apply.Applying:
        groups = task_vars["groups"]
        matcher = HostMatcher(self._loader, groups, awx.is_slice(task_vars.get))

        @functools.cache
        def hosts(pattern: str) -> list[str]:
            """`all` and the like leave this machine out, unless the configuration or the pattern names it."""
            return matcher.hosts(patterns_to_change(pattern, groups)) if pattern else list(map(str, groups["all"]))

        parsed, fallback = workspace.parse(content, source), options["default_nodes"]
        needs_default = not (options["nodes"] or parsed.nodes)
        default = hosts(fallback or "") if fallback is None or (fallback and needs_default) else []
        by_node = apply.place(parsed, hosts, options["nodes"], default, options["prune"])
        beside = options["directory"] or (str(Path(source).parent) if options["src"] else "")
        size = (min(max(options["columns"], 80), 1000), min(max(options["rows"], 24), 1000))
        return apply.Applying(parsed, by_node, beside, options["prune"], options["prune_only"], size)

    def _restoring(self, content: Any, source: str, options: Options, task_vars: dict[str, Any]) -> Restoring:
        saved = snapshot.parse(content, source)
        nodes, names = (_words(options[name]) for name in ("only_nodes", "only_sessions"))
        entries = snapshot_store.to_restore(saved, nodes, names)
        snapshot_store.check_choice(saved, nodes, names)
        job = Restoring(entries, options["to"].strip())
        if job.to and job.to not in task_vars["groups"]["all"] and not awx.is_slice(task_vars.get):
            raise Invalid(f"'{job.to}' is not a node of the fleet.")
        in_play = list(map(str, task_vars["ansible_play_hosts_all"]))
        if job.to and (self.fans_out(task_vars) or task_vars["inventory_hostname"] == job.to):
            sources = {entry.node for entry in job.entries} - {job.to}
            answers = self._ask([host for host in in_play if host in sources], job, options, task_vars)
            values = {name: each for answer in answers.values() for name, each in answer["environments"].items()}
            return replace(job, elsewhere=_fates_in(answers), environments=values)
        unfinished = any(pane.job and pane.exit_code is None for entry in entries for pane in entry.session.panes)
        if unfinished and self.fans_out(task_vars) and len(in_play) > 1:
            return replace(job, moved=_fates_in(self._ask(in_play, job, options, task_vars)))
        return job

    def _ask(self, hosts: list[str], job: Restoring, options: Options, task_vars: dict[str, Any]) -> dict[str, Result]:
        """A job that is moved may have finished where it was, and one that was moved where it is."""

        def ask(node: Node, _options: Options, _check: bool) -> Result:
            values = withheld_values(node, [entry for entry in job.entries if job.to and entry.node == node.name])
            return {"fates": node.run(fates.read(node.name, node.settings)), "environments": values}

        answers = self.on_hosts(hosts, ask, lambda host: self.with_settings(options, host.variable), task_vars)
        return {host: answer for host, answer in answers.items() if "fates" in answer}


def _words(given: list[str]) -> list[str]:
    """A survey's `a, b` comes as a list with the spaces in it."""
    return [word.strip() for word in given if word.strip()]


def _fates_in(answers: dict[str, Result]) -> dict[str, Fates]:
    return {host: answer["fates"] for host, answer in answers.items()}


def _content(options: Options, task_vars: dict[str, Any], max_bytes: int) -> tuple[Any, str]:
    """The text or data, and what to call it in an error."""
    if options["src"]:
        path = sources.path_of(options["src"])
        return files.read_text(path, max_bytes), str(path)
    if options["content"]:
        return sources.plain(options["content"], "content"), options["label"] or "content"
    if value := sources.untemplated(task_vars, options["variable"]):
        return value, options["label"] or options["variable"]
    raise Invalid(f"No {options['kind']} was given. Name its file, or set {options['variable'] or 'content'}.")


def _serve(node: Node, options: Options, check: bool) -> Result:
    try:
        job = options["job"]
        converged = job.run(node, check) if node.name in job.nodes else Converged("", "", "")
        outside = NotFound(f"it is not in the inventory, so its sessions were left out. See {advice.ONTO_ANOTHER_NODE}")
        converged.failed.update(dict.fromkeys(options.get("strangers", {}).get(node.name, ()), outside))
        result = _report(converged)
    except NexusError as error:
        result = failure(error)
    if options["progress"]:
        with Path(options["progress"]).open("ab", buffering=0) as progress:
            progress.write(json.dumps({node.name: result}).encode() + b"\n")
    return result


def _report(converged: Converged) -> Result:
    done = converged.done
    result: Result = {
        "changed": any(change.outcome != "unchanged" for change in done),
        "place": converged.place,
        "sessions": [_session(change, converged.server_id) for change in done],
        "diff": {"before": _outline(done, "removed"), "after": _outline(done, "added")},
    }
    if failures := [{"name": name, **each.as_data()} for name, each in converged.failed.items()]:
        message = "; ".join(f"{each['name']}: {each['msg']}" for each in failures)
        result.update(failed=True, error=failures[0]["error"], msg=message, failures=failures)
    return result


def _session(change: Change, server_id: str) -> Result:
    keys = ("name", "outcome", "added", "removed", "ran", "differences", "notes")
    exited = [pane for pane in change.new.panes if pane.exit_code is not None] if change.new else []
    return {
        **{key: getattr(change, key) for key in keys},
        "prunes": [f"{server_id}:{each}" for each in change.to_kill],
        "finished": {pane.job: pane.exit_code for pane in exited if pane.job},
    }


def _outline(changes: Sequence[Change], side: str) -> str:
    lines = []
    for change in changes:
        lines += [f"{change.name}: {what}" for what in getattr(change, side)]
        for window in (change.new.windows if change.new else change.windows) if side == "added" else ():
            label = window.key or window.name or window.index
            lines.append(f"{change.name}:   window {label} has {count(len(window.panes), 'pane')}")
    return "".join(f"{line}\n" for line in lines)
