"""Prints a result, and marks the host as failed or unreachable if it says so."""

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.ansible_adapter import Options, Result
from ..modules.report import ARGUMENT_SPEC
from ..plugin_utils.playbooks import awx, job_output
from ..plugin_utils.playbooks.report_lines import complaints, describe
from ..plugin_utils.playbooks.results_by_host import by_host


class ActionModule(ActionBase):
    _supports_check_mode = True
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        _, options = self.validate_argument_spec(ARGUMENT_SPEC, required_one_of=[("result", "results")])
        task_vars, check = task_vars or {}, bool(self._task.check_mode)
        is_summary = options["result"] is None
        results = options["results"] if is_summary else by_host(options["result"], task_vars["inventory_hostname"])
        failures, warnings = _errors(results, options, awx.is_slice(task_vars.get))
        did = (options["would"] or (options["did"] and f"(check mode) {options['did']}")) if check else options["did"]
        lines = [line for host, result in results.items() for line in describe(host, result, did, check)]
        if not (lines or failures):
            lines = [options["otherwise"]]
        lines += complaints(warnings, "Warning")
        if is_summary:
            return self._summary(lines, failures, awx.is_job(task_vars.get))
        if not failures:
            return {"changed": False, "msg": lines, "_ansible_verbose_always": True}
        # A task that fanned out speaks for all its hosts, so it cannot call one of them unreachable.
        lone = len(results) == 1 and all(each.get("unreachable") for each in failures.values())
        lines += [f"{host}: {each['msg']}" for host, each in failures.items()]
        return {"changed": False, "unreachable" if lone else "failed": True, "msg": "\n".join(lines)}

    def _summary(self, lines: list[str], failures: dict[str, Result], in_awx: bool) -> Result:
        lines += complaints(failures, "Error")
        brief = {
            host: {key: result[key] for key in ("error", "msg", "unreachable") if key in result}
            for host, result in failures.items()
        }
        if self._task.no_log or not job_output.is_for_people():
            return {"changed": False, "failures": brief, "msg": lines, "_ansible_verbose_always": True}
        job_output.show(lines, as_events=in_awx)
        return {"changed": False, "failures": brief}


def _errors(
    results: dict[str, Result], options: Options, is_slice: bool
) -> tuple[dict[str, Result], dict[str, Result]]:
    """Those that are failures, and those that deserve only a warning."""
    errors = {host: each for host, each in results.items() if "error" in each}
    tolerated = [*options["tolerate"]]
    if len(errors) < len(results):
        tolerated += options["tolerate_some"]
    elif is_slice:  # another slice may have it, but nobody knows what an unreachable host has
        tolerated += [kind for kind in options["tolerate_some"] if kind == "not_found"]
    failures = {host: each for host, each in errors.items() if each["error"] not in tolerated}
    warnings = {host: each for host, each in errors.items() if host not in failures and each.get("unreachable")}
    return failures, warnings
