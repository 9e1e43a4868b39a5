"""Joins the nodes' answers into a snapshot, on the controller."""

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.ansible_adapter import Options, Result, failure
from ..module_utils.errors import NexusError
from ..modules.snapshot_file import ARGUMENT_SPEC
from ..plugin_utils.node_action import validated
from ..plugin_utils.workspaces import snapshot, snapshot_store, sources


class ActionModule(ActionBase):
    _supports_check_mode = True
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        try:
            return self._save(validated(ARGUMENT_SPEC, self._task.args), task_vars or {})
        except NexusError as error:
            return failure(error)
        except OSError as error:
            return failure(NexusError(str(error)))

    def _save(self, options: Options, task_vars: dict[str, Any]) -> Result:
        answers = sources.plain(options["answers"], "answers")
        fleet = task_vars["groups"]["all"]
        if options["path"]:
            path = sources.path_of(options["path"])
            saved = snapshot_store.save(path, answers, options["forget"], fleet, bool(self._task.check_mode))
        else:
            given = sources.untemplated(task_vars, options["earlier"])
            earlier = snapshot.parse(given, options["earlier"]) if given else snapshot.Snapshot()
            saved = snapshot_store.merge(earlier, answers, options["forget"], fleet)
        return {
            "changed": saved.written or bool(options["path"] and self._task.check_mode),
            "snapshot": saved.snapshot.without_secrets().as_data(),
            "hosts": {host: _of_host(host, answer, saved.snapshot) for host, answer in answers.items()},
        }


def _of_host(host: str, answer: Result, saved: snapshot.Snapshot) -> Result:
    sessions = [{"name": entry.name, "carried": entry.carried} for entry in saved.entries if entry.node == host]
    error: Result = {key: answer[key] for key in ("error", "msg", "unreachable") if key in answer}
    return {"sessions": sessions, "failed": bool(error), **error}
