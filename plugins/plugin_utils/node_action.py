"""The action behind every module here: it runs the module's operation on the controller, through the connection."""

import functools
import importlib
import json
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, cast

from ansible.errors import AnsibleError
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase

from ..module_utils import advice, shell_library
from ..module_utils.ansible_adapter import NODE_OPTIONS, SHELL_LIBRARY, Operation, Options, Result, failure, settings
from ..module_utils.errors import Invalid, NexusError
from ..module_utils.node import Node
from ..module_utils.shell import quote
from .host_patterns import IMPLICIT_GROUP, LOCAL
from .playbooks import awx
from .playbooks.misspelt_variables import refuse_misspelt
from .request import REQUEST, Request
from .transport import children
from .transport.ansible_internals import PlayHost, PlayHosts, Variable, literal_arguments, lookup
from .transport.fan_out import HostTask, fan_out
from .transport.route import Route, Timeouts

DEFAULT_THREADS = 16
OptionsFor = Callable[[PlayHost], Options | None]


class NodeAction(ActionBase):
    _supports_async = True
    _supports_check_mode = True

    request: Request | None = None  # if nx runs the play

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        task_vars = task_vars or {}
        self.request = Request.parse(task_vars[REQUEST]) if REQUEST in task_vars else None
        try:
            return self._serve(task_vars)
        except NexusError as error:
            return failure(error)
        except Exception as error:
            if not self.request:
                raise
            if isinstance(error, AnsibleError):  # from a variable
                return failure(Invalid(str(error)))
            # nx must be able to tell this from a failure of Ansible's before the action began.
            return {**_internal_failure(error), "crashed": True}

    def _serve(self, task_vars: dict[str, Any]) -> Result:
        module = importlib.import_module(f"..modules.{self._module_name}", __package__)
        operation, request = self.operation(module), self.request
        advice.use_door(advice.NX if request else awx.door(task_vars.get))
        if not request:
            refuse_misspelt(self._task.get_path(), task_vars)
        arguments = {**literal_arguments(self._task), **request.arguments} if request else self._task.args
        shared = self._checked(module, arguments, task_vars)

        def options_for(host: PlayHost) -> Options | None:
            own = shared if request or host.task.args == arguments else self._checked(module, host.task.args, task_vars)
            return self._options_for(host.name, own, host.variable)

        if self.fans_out(task_vars):
            nodes = self.on_batch(list(map(str, task_vars["ansible_play_batch"])), operation, options_for, task_vars)
            # As JSON, because Ansible walks over each value of a result several times.
            return {"changed": any(result["changed"] for result in nodes.values()), "nodes": json.dumps(nodes)}
        variable = self._with_defaults(lookup(task_vars, self._templar))
        host = PlayHost(str(task_vars["inventory_hostname"]), self._connection, variable, self._task)
        if self._task.async_val:
            return self._run_on_node(options_for(host), task_vars)
        with children.for_one_task():
            return self._job(operation, options_for(host), host)()

    def fans_out(self, task_vars: dict[str, Any]) -> bool:
        return bool(self._task.run_once and boolean(lookup(task_vars, self._templar)("nexus_fan_out") or False))

    def on_batch(
        self, names: list[str], operation: Operation, options_for: OptionsFor, task_vars: dict[str, Any]
    ) -> dict[str, Result]:
        """For a subclass whose hosts depend on each other."""
        return self.on_hosts(names, operation, options_for, task_vars)

    def on_hosts(
        self, names: list[str], operation: Operation, options_for: OptionsFor, task_vars: dict[str, Any]
    ) -> dict[str, Result]:
        """From this one worker, each through its own connection."""
        threads = self._with_defaults(lookup(task_vars, self._templar))("nexus_max_concurrent") or DEFAULT_THREADS
        hosts = PlayHosts(self, names, own_tasks=not self.request)

        def jobs() -> Iterator[tuple[str, HostTask]]:
            for name in filter(hosts.__contains__, names):
                try:
                    host = hosts[name]
                    host = PlayHost(name, host.connection, self._with_defaults(host.variable), host.task)
                    job = self._job(operation, options_for(host), host)
                except (AnsibleError, NexusError) as error:
                    job = functools.partial(failure, error if isinstance(error, NexusError) else Invalid(str(error)))
                yield name, job

        with children.for_one_task():
            return fan_out(jobs(), len(names), int(threads))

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

    def starts_sessions(self, options: Options) -> bool:
        """For a subclass."""
        return False

    def _checked(self, module: Any, arguments: Options, task_vars: dict[str, Any]) -> Options:
        # nx passes None for what the user has not given. A misspelt name is an error all the same.
        spec = module.ARGUMENT_SPEC
        given = {name: value for name, value in arguments.items() if value is not None or name not in spec}
        return self.task_options(validated(spec, given), task_vars)

    def _with_defaults(self, variable: Variable) -> Variable:
        """The settings of fleet.toml hold with any inventory, unless that has its own."""
        defaults = self.request.defaults if self.request else {}
        return lambda name: defaults.get(name) if (value := variable(name)) is None else value

    def _options_for(self, host: str, options: Options, variable: Variable) -> Options | None:
        """With the host's own settings and targets. None if all the targets are on other hosts."""
        own = self.with_settings(options, variable)
        if options.get("targets"):
            own["targets"] = [target for target in options["targets"] if target["node"] in ("", host)]
            if not own["targets"]:
                return None
        return self.host_options(host, own, variable)

    def _job(self, operation: Operation, options: Options | None, host: PlayHost) -> HostTask:
        if options is None:
            return _nothing_here
        request, variable, check = self.request, host.variable, bool(self._task.check_mode)
        if host.connection.transport == "local" and self.starts_sessions(options):
            awx.refuse_session_in_job(variable)
        timeouts = Timeouts(
            _seconds(variable("ansible_ssh_timeout") or variable("ansible_timeout")),
            _seconds(variable("nexus_connect_timeout")),
            named=bool(request and request.names(host.name)),
        )
        route = Route(host.name, host.connection, timeouts, use_channels=request is not None)
        node = Node(host.name, route, settings(options, route.remote), _exports(host.task.environment))
        is_unnamed = request and host.name == LOCAL and IMPLICIT_GROUP in variable("group_names")
        marks = {"unnamed": True} if is_unnamed else {}

        def serve() -> Result:
            try:
                result = operation(node, options, check)
                if request and request.with_endpoint:
                    result.update(ssh_command=vars(route.command), settings=vars(node.settings))
                return {**result, **marks}
            except NexusError as error:
                return failure(error)
            except OSError as error:
                return failure(NexusError(str(error)))
            except Exception as error:  # what one node has provoked must not cost the others' results
                return _internal_failure(error)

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
    if isinstance(found.get("gpus"), int):
        raise Invalid(f"gpus must be a list of the GPUs' numbers, such as [0, 1], not {found['gpus']}.")
    return validated({name: NODE_OPTIONS[name] for name in found}, found) if found else {}


def validated(spec: Options, values: Options) -> dict[str, Any]:
    validation = ArgumentSpecValidator(spec).validate(values)
    if validation.unsupported_parameters:
        raise Invalid(f"Unsupported parameters: {validation.errors[-1].msg}")
    if validation.error_messages:
        raise Invalid(validation.errors.msg)
    return dict(validation.validated_parameters)


def _seconds(value: Any) -> int:
    try:
        return math.ceil(float(value or 0))
    except (ValueError, TypeError, OverflowError):
        raise Invalid(f"A timeout must be a number of seconds, not {value!r}.") from None


def _exports(environment: Any) -> str:
    """For the `environment` keyword, whose later dictionaries win."""
    lines = []
    for variables in [environment] if isinstance(environment, Mapping) else environment or ():
        for name, value in (variables or {}).items():
            if not (str(name).isidentifier() and str(name).isascii()):
                raise Invalid(f"'{name}' cannot be the name of an environment variable.")
            lines.append(f"export {name}={quote(str(value))}\n")
    return "".join(lines)


def _internal_failure(error: Exception) -> Result:
    return failure(NexusError(f"Internal error ({error!r}). The outcome is unknown, so look before you repeat it."))


def _nothing_here() -> Result:
    return {"changed": False, "sessions": []}
