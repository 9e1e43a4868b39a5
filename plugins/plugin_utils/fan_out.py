"""Serve every host of a play from one task, on threads, instead of from a worker process for each.

This is the one file that leans on Ansible's internals: it builds a host's connection as TaskExecutor does.
"""

import contextvars
import multiprocessing
from collections.abc import Callable, Iterable, Mapping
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


def lookup(variables: Mapping[str, Any], templar: Any) -> Variable:
    return lambda name: templar.template(variables[name]) if name in variables else None


def fan_out(action: Any, hosts: Iterable[str], prepare: Prepare, threads: int) -> dict[str, Result]:
    """`prepare` runs on this thread, since templating is not thread-safe. What it returns runs on the pool."""
    task, manager = action._task, action._task.get_variable_manager()
    # The action's own play context already holds the first host's address and passwords.
    play_context = multiprocessing.current_process()._play_context  # type: ignore[attr-defined]
    keywords = {**task.dump_attrs(), "timeout": play_context.timeout}
    keywords.update({name: value for name in ("password", "become_pass") if (value := getattr(play_context, name))})
    del keywords["retries"]  # the task's, which the connection would take for its own
    templar = action._templar.copy_with_new_env()
    results, pending = {}, {}
    with ThreadPoolExecutor(threads) as pool:
        for name in hosts:
            host = manager._inventory.hosts.get(name)
            if host is None:  # Ansible's implicit localhost is not part of the fleet
                continue
            try:
                templar.available_variables = variables = manager.get_vars(play=task.get_play(), host=host, task=task)
                variable = lookup(variables, templar)
                connection = _connect(task, play_context, keywords, variables, templar)
                pending[name] = pool.submit(contextvars.copy_context().run, prepare(name, connection, variable))
            except AnsibleError as error:
                results[name] = failure(Invalid(str(error)))
            else:
                results[name] = {}
    return {name: pending[name].result() if name in pending else result for name, result in results.items()}


def _connect(task: Any, play_context: Any, keywords: dict[str, Any], variables: dict[str, Any], templar: Any) -> Any:
    variable = lookup(variables, templar)
    kind = variable("ansible_connection") or task.connection
    if kind.rpartition(".")[2] not in ("ssh", "local"):  # these two take everything from their options
        play_context = play_context.set_task_and_variable_override(task, variables, templar)
        play_context.post_validate(templar)
        play_context.remote_addr = play_context.remote_addr or variables["inventory_hostname"]
    connection = connection_loader.get(kind, play_context, new_stdin=None, task_uuid=task._uuid)
    if connection is None:
        raise AnsibleError(f"the connection plugin '{kind}' was not found")

    def configure(plugin_type: str, plugin: Any) -> None:
        names = constants.config.get_plugin_vars(plugin_type, plugin._load_name)
        plugin.set_options(keywords, {name: variable(name) for name in names if name in variables})

    configure("connection", connection)
    wanted = variable("ansible_become")
    if task.become if wanted is None else boolean(wanted):
        method = variable("ansible_become_method") or task.become_method
        become = become_loader.get(method)
        if become is None:
            raise AnsibleError(f"the become plugin '{method}' was not found")
        configure("become", become)
        connection.set_become_plugin(become)
    return connection
