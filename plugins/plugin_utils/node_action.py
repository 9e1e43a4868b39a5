"""The action behind every module here: it runs the module's operation on the controller, through the connection."""

import functools
import importlib
import json
from collections.abc import Callable
from typing import Any, cast

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.common.validation import check_type_list
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase

from ..module_utils.errors import Invalid, NexusError
from ..module_utils.node import Node
from ..module_utils.wiring import NODE_OPTIONS, Operation, Options, Result, failure, settings
from . import children
from .awx import refuse_doomed_session
from .connection_shell import ConnectionShell
from .fan_out import Variable, fan_out, lookup

DEFAULT_THREADS = 16


class NodeAction(ActionBase):
    _supports_async = True
    _supports_check_mode = True

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        task_vars = task_vars or {}
        variable = lookup(task_vars, self._templar)
        host = str(task_vars["inventory_hostname"])
        module = importlib.import_module(f"..modules.{self._module_name}", __package__)
        validation = ArgumentSpecValidator(module.ARGUMENT_SPEC).validate(self._task.args)
        if validation.error_messages:
            return failure(Invalid(validation.errors.msg))
        try:
            operation = self.operation(module)
            options = self.task_options(validation.validated_parameters, task_vars)
            if self._task.async_val:
                return self._run_on_node(self._options_for(host, options, variable), task_vars)
        except NexusError as error:
            return failure(error)

        def prepare(name: str, connection: Any, of_host: Variable) -> Callable[[], Result]:
            try:
                return self._prepare(operation, self._options_for(name, options, of_host), name, connection, of_host)
            except NexusError as error:
                return functools.partial(failure, error)

        children.restore_caller_environment()
        with children.supervised():
            if not (self._task.run_once and boolean(variable("nexus_fan_out") or False)):
                return prepare(host, self._connection, variable)()
            threads = int(variable("nexus_max_concurrent") or DEFAULT_THREADS)
            nodes = fan_out(self, list(map(str, task_vars["ansible_play_batch"])), prepare, threads)
        # As JSON, because Ansible walks over each value of a result several times.
        return {"changed": any(result["changed"] for result in nodes.values()), "nodes": json.dumps(nodes)}

    @property
    def _module_name(self) -> str:
        return str(self._task.action.rpartition(".")[2])

    def operation(self, module: Any) -> Operation:
        """For a subclass whose whole operation needs the controller."""
        return cast(Operation, module.run)

    def task_options(self, options: Options, task_vars: dict[str, Any]) -> Options:
        """For a subclass: work on the controller that is done once for a task, such as reading a file."""
        return options

    def host_options(self, host: str, options: Options, variable: Variable) -> Options | None:
        """For a subclass: the options for one host, from its variables. None leaves the host alone."""
        return options

    def finish(self, result: Result, options: Options) -> Result:
        """For a subclass: work on the controller with one host's result. It runs on that host's thread."""
        return result

    def _options_for(self, host: str, options: Options, variable: Variable) -> Options | None:
        """With the host's own settings and targets. None if all the targets are on other hosts."""
        own = {**options, **{name: options[name] or variable(f"nexus_{name}") for name in NODE_OPTIONS}}
        own["muxes"] = check_type_list(own["muxes"] or [])
        if options.get("targets"):
            own["targets"] = [target for target in options["targets"] if target["node"] in ("", host)]
            if not own["targets"]:
                return None
        return self.host_options(host, own, variable)

    def _prepare(
        self, operation: Operation, options: Options | None, name: str, connection: Any, variable: Variable
    ) -> Callable[[], Result]:
        if options is None:
            return _nothing_here
        if connection.transport == "local":
            refuse_doomed_session(self._module_name, options, variable)
        timeout = variable("nexus_connect_timeout")
        if timeout and connection.transport == "ssh" and not variable("ansible_ssh_timeout"):
            connection.set_option("timeout", int(variable("ansible_timeout") or timeout))
        shell = ConnectionShell(name, connection)
        node = Node(name, shell, settings(options, shell.remote))
        with_reach, check = boolean(variable("nexus_reach") or False), bool(self._task.check_mode)

        def serve() -> Result:
            try:
                result = self.finish(operation(node, options, check), options)
                if with_reach:
                    result.update(reach=vars(shell.reach()), settings=vars(node.settings))
                return result
            except NexusError as error:
                return failure(error)
            except OSError as error:
                return failure(NexusError(str(error)))

        return serve

    def _run_on_node(self, options: Options | None, task_vars: dict[str, Any]) -> Result:
        if not self._supports_async:
            raise Invalid("This module does part of its work on the controller, so it cannot run under async.")
        if options is None:
            return _nothing_here()
        given = {name: value for name, value in options.items() if value is not None}
        return dict(self._execute_module(module_args=given, task_vars=task_vars, wrap_async=True))


def _nothing_here() -> Result:
    return {"changed": False, "sessions": []}
