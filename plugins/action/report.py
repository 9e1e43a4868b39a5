"""Prints a result, and marks the host as failed or unreachable if it says so."""

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.ansible_adapter import Result
from ..modules.report import ARGUMENT_SPEC
from ..plugin_utils.report_lines import describe
from ..plugin_utils.results_by_host import by_host


class ActionModule(ActionBase):
    _supports_check_mode = True
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        _, options = self.validate_argument_spec(ARGUMENT_SPEC)
        results = by_host(options["result"], (task_vars or {})["inventory_hostname"])
        did = f"(check mode) {options['did']}" if options["did"] and self._task.check_mode else options["did"]
        lines = [line for host, result in results.items() for line in describe(host, result, did)]
        errors = {host: each for host, each in results.items() if each.get("error") not in (None, *options["tolerate"])}
        lines += [f"{host}: {each['msg']}" for host, each in errors.items()]
        report: Result = {"changed": False, "msg": lines or [options["otherwise"]], "_ansible_verbose_always": True}
        if errors:
            # A task that fanned out speaks for all its hosts, so it cannot call one of them unreachable.
            lone = len(results) == 1 and all(each.get("unreachable") for each in errors.values())
            report.update({"unreachable" if lone else "failed": True, "msg": "\n".join(lines)})
        return report
