"""Joins the nodes' answers into a snapshot, on the controller."""

from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.action import ActionBase

from ..module_utils.errors import Invalid, NexusError
from ..module_utils.wiring import Options, Result, failure
from ..modules.snapshot_file import ARGUMENT_SPEC
from ..plugin_utils.workspaces import keeping, snapshot, sources


class ActionModule(ActionBase):
    _supports_check_mode = True
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        validation = ArgumentSpecValidator(ARGUMENT_SPEC).validate(self._task.args)
        if validation.error_messages:
            return failure(Invalid(validation.errors.msg))
        try:
            return self._save(validation.validated_parameters, task_vars or {})
        except NexusError as error:
            return failure(error)
        except OSError as error:
            return failure(NexusError(str(error)))

    def _save(self, options: Options, task_vars: dict[str, Any]) -> Result:
        answers = sources.plain(options["answers"], "answers")
        whole_fleet = set(task_vars["groups"]["all"]) <= set(answers)
        if options["path"]:
            path = sources.path_of(options["path"])
            saved = keeping.save(path, answers, options["forget"], whole_fleet, bool(self._task.check_mode))
        else:
            given = sources.untemplated(task_vars, options["earlier"])
            earlier = snapshot.parse(given, options["earlier"]) if given else snapshot.Snapshot()
            saved = keeping.merge(earlier, answers, options["forget"], whole_fleet)
        return {
            "changed": saved.written or bool(options["path"] and self._task.check_mode),
            "snapshot": saved.snapshot.without_secrets().as_data(),
            "hosts": {host: _of_host(host, answer, saved.snapshot) for host, answer in answers.items()},
        }


def _of_host(host: str, answer: Result, saved: snapshot.Snapshot) -> Result:
    sessions = [{"name": entry.name, "carried": entry.carried} for entry in saved.entries if entry.node == host]
    return {"sessions": sessions, **{key: answer[key] for key in ("error", "msg", "unreachable") if key in answer}}
