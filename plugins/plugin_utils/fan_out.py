"""Serve every host of a play from one task, on threads, instead of from a worker process for each.

This is the one file that leans on Ansible's internals: it builds a host's connection as TaskExecutor does.
"""

import contextvars
import copy
import functools
import multiprocessing
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.loader import become_loader, connection_loader

from ..module_utils.errors import Invalid
from ..module_utils.wiring import Result, failure

Variable = Callable[[str], Any]
Prepare = Callable[[str, Any, Variable], Callable[[], Result]]

_ADDRESS_VARIABLES = ("inventory_hostname", "ansible_host", "ansible_ssh_host")  # the last one that is set wins


def lookup(variables: Mapping[str, Any], templar: Any) -> Variable:
    def variable(name: str) -> Any:
        value = variables.get(name)
        plain = isinstance(value, int | None) or (isinstance(value, str) and "{" not in value)
        return value if plain else templar.template(value)

    return variable


def fan_out(action: Any, hosts: Sequence[str], prepare: Prepare, threads: int) -> dict[str, Result]:
    """`prepare` runs on this thread, since templating is not thread-safe. What it returns runs on the pool."""
    task, manager = action._task, action._task.get_variable_manager()
    templar = action._templar.copy_with_new_env()
    connections = _Connections(task, templar)
    pending = {}
    with ThreadPoolExecutor(threads) as pool:
        for name in hosts:
            host = manager._inventory.hosts.get(name)
            if host is None:  # Ansible's implicit localhost is not part of the fleet
                continue
            try:
                variables = manager.get_vars(task.get_play(), host, task, _hosts=hosts, _hosts_all=hosts)
                templar.available_variables = variables
                job = prepare(name, connections.make(variables), lookup(variables, templar))
            except AnsibleError as error:
                job = functools.partial(failure, Invalid(str(error)))
            pending[name] = pool.submit(contextvars.copy_context().run, job)
    return {name: future.result() for name, future in pending.items()}


class _Connections:
    def __init__(self, task: Any, templar: Any) -> None:
        self._task, self._templar = task, templar
        # The action's own play context already holds the first host's address and passwords.
        self._context = multiprocessing.current_process()._play_context  # type: ignore[attr-defined]
        passwords = {name: value for name in ("password", "become_pass") if (value := getattr(self._context, name))}
        self._keywords = {**task.dump_attrs(), "timeout": self._context.timeout, **passwords}
        del self._keywords["retries"]  # the task's, which the connection would take for its own
        # Not task.connection: ansible-core 2.22 sets that to the first host's, and every script would run there.
        self._usual_kind = task.get_ds().get("connection") or task._parent.connection
        self._ssh_models: dict[str, Any] = {}
        connection_loader.get("ssh", class_only=True)  # this registers its options

    def make(self, variables: dict[str, Any]) -> Any:
        variable = lookup(variables, self._templar)
        kind = variable("ansible_connection") or self._templar.template(self._usual_kind)
        connection = self._ssh(variables) if kind in ("ssh", "ansible.builtin.ssh") else self._any(kind, variables)
        wanted = variable("ansible_become")
        if self._task.become if wanted is None else boolean(wanted):
            method = variable("ansible_become_method") or self._task.become_method
            become = become_loader.get(method)
            if become is None:
                raise AnsibleError(f"the become plugin '{method}' was not found")
            become.set_options(self._keywords, self._options("become", become._load_name, variables))
            connection.set_become_plugin(become)
        return connection

    def _ssh(self, variables: dict[str, Any]) -> Any:
        """Resolving the options costs as much as running ssh, so hosts that differ only in address share that work."""
        options = self._options("connection", "ssh", variables)
        addresses = [options.pop(name) for name in _ADDRESS_VARIABLES if name in options]
        key = repr(options)
        if key not in self._ssh_models:
            self._ssh_models[key] = connection_loader.get("ssh", self._context, new_stdin=None)
            self._ssh_models[key].set_options(self._keywords, options)
        connection = copy.copy(self._ssh_models[key])
        connection._options = {**connection._options, "host": str(addresses[-1])}
        return connection

    def _any(self, kind: str, variables: dict[str, Any]) -> Any:
        context = self._context
        if kind != "local":
            context = context.set_task_and_variable_override(self._task, variables, self._templar)
            context.post_validate(self._templar)
            context.remote_addr = context.remote_addr or variables["inventory_hostname"]
        connection = connection_loader.get(kind, context, new_stdin=None, task_uuid=self._task._uuid)
        if connection is None:
            raise AnsibleError(f"the connection plugin '{kind}' was not found")
        connection.set_options(self._keywords, self._options("connection", connection._load_name, variables))
        return connection

    def _options(self, plugin_type: str, plugin: str, variables: dict[str, Any]) -> dict[str, Any]:
        names = constants.config.get_plugin_vars(plugin_type, plugin)
        variable = lookup(variables, self._templar)
        return {name: variable(name) for name in names if name in variables}
