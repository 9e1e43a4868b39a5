"""The action behind every module here: it runs the module's operation on the controller, through the connection."""

import functools
import importlib
import json
from collections.abc import Callable
from typing import Any, cast

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase

from ..module_utils import shell_library
from ..module_utils.errors import Invalid, NexusError
from ..module_utils.node import Node
from ..module_utils.wiring import NODE_OPTIONS, SHELL_LIBRARY, Operation, Options, Result, failure, settings
from . import children
from .awx import refuse_doomed_session
from .connection_shell import ConnectionShell
from .fan_out import Variable, fan_out, lookup

DEFAULT_THREADS = 16
OptionsFor = Callable[[str, Variable], Options | None]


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

        def options_for(name: str, of_host: Variable) -> Options | None:
            return self._options_for(name, options, of_host)

        if not self.fans_out(task_vars):
            children.restore_caller_environment()
            with children.supervised():
                return self._prepare(operation, options_for, host, self._connection, variable)()
        nodes = self.on_hosts(list(map(str, task_vars["ansible_play_batch"])), operation, options_for, task_vars)
        # As JSON, because Ansible walks over each value of a result several times.
        return {"changed": any(result["changed"] for result in nodes.values()), "nodes": json.dumps(nodes)}

    def fans_out(self, task_vars: dict[str, Any]) -> bool:
        return bool(self._task.run_once and boolean(lookup(task_vars, self._templar)("nexus_fan_out") or False))

    def on_hosts(
        self, hosts: list[str], operation: Operation, options_for: OptionsFor, task_vars: dict[str, Any]
    ) -> dict[str, Result]:
        """From this one worker, each through its own connection."""
        threads = int(lookup(task_vars, self._templar)("nexus_max_concurrent") or DEFAULT_THREADS)
        children.restore_caller_environment()
        with children.supervised():
            return fan_out(self, hosts, functools.partial(self._prepare, operation, options_for), threads)

    def with_settings(self, options: Options, variable: Variable) -> dict[str, Any]:
        return {**options, **_node_settings(options, variable)}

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

    def _options_for(self, host: str, options: Options, variable: Variable) -> Options | None:
        """With the host's own settings and targets. None if all the targets are on other hosts."""
        own = self.with_settings(options, variable)
        if options.get("targets"):
            own["targets"] = [target for target in options["targets"] if target["node"] in ("", host)]
            if not own["targets"]:
                return None
        return self.host_options(host, own, variable)

    def _prepare(
        self, operation: Operation, options_for: OptionsFor, name: str, connection: Any, variable: Variable
    ) -> Callable[[], Result]:
        try:
            return self._job(operation, options_for(name, variable), name, connection, variable)
        except NexusError as error:
            return functools.partial(failure, error)

    def _job(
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
                result = operation(node, options, check)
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
        given[SHELL_LIBRARY] = shell_library.FUNCTIONS
        return dict(self._execute_module(module_args=given, task_vars=task_vars, wrap_async=True))


def _node_settings(options: Options, variable: Variable) -> Options:
    """The task's own, or else the host's variables, or else those of fleet.toml."""
    defaults = variable("nexus_defaults") or {}
    found: dict[str, Any] = {}
    for name in NODE_OPTIONS:
        for value in (options[name], variable(f"nexus_{name}"), defaults.get(name)):
            if value not in (None, "", []):
                found.setdefault(name, value)
    if not found:
        return {}
    validation = ArgumentSpecValidator({name: NODE_OPTIONS[name] for name in found}).validate(found)
    if validation.error_messages:
        raise Invalid(validation.errors.msg)
    return dict(validation.validated_parameters)


def _nothing_here() -> Result:
    return {"changed": False, "sessions": []}
