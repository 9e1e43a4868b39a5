"""The controller reads the workspace or the snapshot once, and gives each host its share."""

import functools
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ansible.plugins.loader import lookup_loader

from ..module_utils.ansible_adapter import Operation, Options, Result, failure
from ..module_utils.errors import Invalid, NexusError
from ..module_utils.jobs import fates
from ..module_utils.jobs.fates import Fates
from ..module_utils.model import count
from ..module_utils.node import Node
from ..module_utils.operations.workspace import Converged
from ..module_utils.workspace.diff import Change
from ..plugin_utils import files
from ..plugin_utils.host_patterns import pattern_terms, patterns_to_change
from ..plugin_utils.node_action import NodeAction
from ..plugin_utils.transport.ansible_internals import Variable
from ..plugin_utils.workspaces import apply, snapshot, snapshot_store, sources, workspace
from ..plugin_utils.workspaces.restore import Restoring


class ActionModule(NodeAction):
    _supports_async = False

    def operation(self, module: Any) -> Operation:
        return _serve

    def task_options(self, options: Options, task_vars: dict[str, Any]) -> Options:
        restoring = options["kind"] == "snapshot"
        content, source = _content(options, task_vars, snapshot.MAX_BYTES if restoring else workspace.MAX_BYTES)
        job = (self._restoring if restoring else self._applying)(content, source, options, task_vars)
        return {**options, "job": job}

    def starts_sessions(self, options: Options) -> bool:
        return True

    def host_options(self, host: str, options: Options, variable: Variable) -> Options | None:
        return options if options["job"].serves(host) else None

    def _applying(self, content: Any, source: str, options: Options, task_vars: dict[str, Any]) -> apply.Applying:
        @functools.cache
        def hosts(pattern: str) -> list[str]:
            return self._hosts(pattern, task_vars) if pattern else list(map(str, task_vars["groups"]["all"]))

        parsed, fallback = workspace.parse(content, source), options["default_nodes"]
        needs_default = not (options["nodes"] or parsed.nodes)
        default = hosts(fallback or "") if fallback is None or (fallback and needs_default) else []
        by_node = apply.place(parsed, hosts, options["nodes"], default, options["prune"])
        beside = options["directory"] or (str(Path(source).parent) if options["src"] else "")
        size = (min(max(options["columns"], 80), 1000), min(max(options["rows"], 24), 1000))
        return apply.Applying(parsed, by_node, beside, options["prune"], options["prune_only"], size)

    def _restoring(self, content: Any, source: str, options: Options, task_vars: dict[str, Any]) -> Restoring:
        entries = snapshot_store.to_restore(
            snapshot.parse(content, source), options["only_nodes"], options["only_sessions"]
        )
        job = Restoring(entries, options["to"])
        strangers = sorted({job.destination(entry) for entry in entries} - set(task_vars["groups"]["all"]))
        if strangers and options["to"]:
            raise Invalid(f"'{options['to']}' is not a node of the fleet.")
        if strangers:
            self._display.warning(f"These nodes of the snapshot are not in the inventory: {', '.join(strangers)}")
        in_play = list(map(str, task_vars["ansible_play_hosts_all"]))
        if job.to and (self.fans_out(task_vars) or task_vars["inventory_hostname"] == job.to):
            sources = {entry.node for entry in job.entries} - {job.to}
            return replace(
                job, elsewhere=self._fates([host for host in in_play if host in sources], options, task_vars)
            )
        unfinished = any(pane.job and pane.exit_code is None for entry in entries for pane in entry.session.panes)
        if unfinished and self.fans_out(task_vars) and len(in_play) > 1:
            return replace(job, moved=self._fates(in_play, options, task_vars))
        return job

    def _fates(self, hosts: list[str], options: Options, task_vars: dict[str, Any]) -> dict[str, Fates]:
        """A job that is moved may have finished where it was, and one that was moved where it is."""

        def ask(node: Node, _options: Options, _check: bool) -> Result:
            return {"fates": node.run(fates.read(node.name, node.settings))}

        answers = self.on_hosts(hosts, ask, lambda host: self.with_settings(options, host.variable), task_vars)
        return {host: answer["fates"] for host, answer in answers.items() if "fates" in answer}

    def _hosts(self, pattern: str, task_vars: dict[str, Any]) -> list[str]:
        """`all` and the like leave this machine out, unless the configuration or the pattern names it."""
        lookup = lookup_loader.get("ansible.builtin.inventory_hostnames", loader=self._loader, templar=self._templar)
        groups, terms = task_vars["groups"], pattern_terms(pattern)
        for term in filter(re.compile(r"\w[\w.@-]*").fullmatch, terms):
            if term not in groups and term not in groups["all"] and "[" not in pattern and "~" not in pattern:
                raise Invalid(f"No node or group matches '{term}'. See `nx nodes ls`, or add it with `nx nodes add`.")
        found = list(map(str, lookup.run([",".join(patterns_to_change(pattern, groups))], variables=task_vars)))
        if not found:
            raise Invalid(f"No node matches '{pattern}'. See `nx nodes ls`.")
        return found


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
        result = _report(options["job"].run(node, check))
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
