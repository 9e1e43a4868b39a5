"""All that leans on Ansible's internals. `PlayHosts` and `TaskRunner` are only for the versions in ansible_version.py.

The functions above them fail loudly on a version that has changed what they touch.
"""

import contextvars
import copy
import multiprocessing
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ansible import constants, context
from ansible.errors import AnsibleError
from ansible.inventory.manager import InventoryManager
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins import loader as plugins

from ...module_utils.errors import Unsupported
from . import ansible_version

Variable = Callable[[str], Any]

_ADDRESS_VARIABLES = ("inventory_hostname", "ansible_host", "ansible_ssh_host")  # the last one that is set wins
# The action's own play context already holds the first host's address and passwords.
_PLAY_CONTEXT: contextvars.ContextVar[Any] = contextvars.ContextVar("play context")


def lookup(variables: Mapping[str, Any], templar: Any) -> Variable:
    def variable(name: str) -> Any:
        value = variables.get(name)
        plain = isinstance(value, int | None) or (isinstance(value, str) and "{" not in value)
        return value if plain else templar.template(value)

    return variable


def literal_arguments(task: Any) -> dict[str, Any]:
    """Those that the playbook spells out, and that no variable can change."""
    return {name: value for name, value in (task.get_ds()[task.action] or {}).items() if "{" not in str(value)}


def as_user(connection: Any, command: str) -> str:
    become = connection.become
    return str(become.build_become_command(command, connection._shell)) if become else f"exec {command}"


def drop_needless_become(connection: Any) -> None:
    """As for Ansible's own modules, the user who logs in needs no sudo to become itself."""
    if connection.become and not constants.BECOME_ALLOW_SAME_USER:
        try:
            login = connection.get_option("remote_user")
        except KeyError:
            login = getattr(connection, "default_user", None) or connection._play_context.remote_user
        if login and login == connection.become.get_option("become_user"):
            connection.set_become_plugin(None)


def keep_replies_unprinted(connection: Any) -> None:
    """At -vvv the connection would print each reply, with the sessions' variables in it."""
    connection._play_context.no_log = True


def ssh_password(connection: Any) -> Any:
    return connection.get_option("password") or connection._play_context.password


def manager_of(inventory: Any, loader: Any) -> Any:
    """An inventory manager that adds to a plugin's inventory."""
    manager = InventoryManager(loader, parse=False)
    vars(manager).pop("_inventory")  # an error, if the name has changed
    manager._inventory = inventory
    return manager


@dataclass(frozen=True)
class PlayHost:
    name: str
    connection: Any
    variable: Variable
    task: Any  # with this host's arguments and keywords, if they were asked for


class PlayHosts:
    """What TaskExecutor would make for each host of the action's task."""

    def __init__(self, action: Any, names: Sequence[str], own_tasks: bool) -> None:
        if not ansible_version.is_known():
            raise Unsupported(
                "Serving several hosts from one task needs a version of ansible-core that Nexus knows, up to "
                f"{'.'.join(map(str, ansible_version.NEWEST))}. Leave nexus_fan_out out, or upgrade Nexus."
            )
        self._task, self._names, self._own_tasks = action._task, names, own_tasks
        self._manager, self._templar = self._task.get_variable_manager(), action._templar.copy_with_new_env()
        self._context = _PLAY_CONTEXT.get(None) or multiprocessing.current_process()._play_context  # type: ignore[attr-defined]
        # Not task.connection: ansible-core 2.22 sets that to the first host's, and every script would run there.
        self._usual_kind = self._task.get_ds().get("connection") or self._task._parent.connection
        self._shared_keywords = self._keywords(self._task)
        self._ssh_models: dict[str, Any] = {}

    def __contains__(self, name: str) -> bool:
        """Ansible's implicit localhost is not part of the fleet."""
        return name in self._manager._inventory.hosts

    def __getitem__(self, name: str) -> PlayHost:
        """Its `variable` holds only until the next host is made."""
        task, host = self._task, self._manager._inventory.hosts[name]
        variables = self._manager.get_vars(task.get_play(), host, task, _hosts=self._names, _hosts_all=self._names)
        self._templar.available_variables = variables
        keywords = self._shared_keywords
        if self._own_tasks:
            task = _copy(self._untemplated_task)
            task.post_validate(getattr(self._templar, "_engine", self._templar))
            if ansible_version.installed() < (2, 19):
                from ansible.executor.task_executor import remove_omit

                task.args = remove_omit(task.args, variables["omit"])
            keywords = self._keywords(task)
        return PlayHost(name, self._connection(task, keywords, variables), lookup(variables, self._templar), task)

    @cached_property
    def _untemplated_task(self) -> Any:
        task = self._task
        return type(task).load(
            task.get_ds(), block=task._parent, role=task._role, variable_manager=self._manager, loader=task._loader
        )

    def _keywords(self, task: Any) -> dict[str, Any]:
        passwords = {name: value for name in ("password", "become_pass") if (value := getattr(self._context, name))}
        keywords = {**task.dump_attrs(), "timeout": self._context.timeout, **passwords}
        del keywords["retries"]  # the task's, which the connection would take for its own
        return keywords

    def _connection(self, task: Any, keywords: dict[str, Any], variables: dict[str, Any]) -> Any:
        variable = lookup(variables, self._templar)
        kind = variable("ansible_connection") or lookup({"": self._usual_kind}, self._templar)("")
        if kind in ("ssh", "ansible.builtin.ssh"):
            connection = self._ssh(keywords, variables)
        else:
            connection = self._any(kind, task, keywords, variables)
        wanted = variable("ansible_become")
        if task.become if wanted is None else boolean(wanted):
            method = variable("ansible_become_method") or task.become_method
            become = plugins.become_loader.get(method)
            if become is None:
                raise AnsibleError(f"the become plugin '{method}' was not found")
            become.set_options(keywords, self._options("become", become._load_name, variables))
            connection.set_become_plugin(become)
        return connection

    def _ssh(self, keywords: dict[str, Any], variables: dict[str, Any]) -> Any:
        """Resolving the options costs as much as running ssh, so hosts that differ only in address share that work."""
        if not self._ssh_models:
            plugins.connection_loader.get("ssh", class_only=True)  # this registers its options
        options = self._options("connection", "ssh", variables)
        addresses = [options.pop(name) for name in _ADDRESS_VARIABLES if name in options]
        key = repr([{name: str(value) for name, value in options.items()}, keywords["remote_user"], keywords["port"]])
        if key not in self._ssh_models:
            self._ssh_models[key] = plugins.connection_loader.get("ssh", self._context, new_stdin=None)
            self._ssh_models[key].set_options(keywords, options)
        connection = copy.copy(self._ssh_models[key])
        connection._options = {**connection._options, "host": str(addresses[-1])}
        return connection

    def _any(self, kind: str, task: Any, keywords: dict[str, Any], variables: dict[str, Any]) -> Any:
        play_context = self._context
        if kind != "local":
            play_context = play_context.set_task_and_variable_override(task, variables, self._templar)
            play_context.post_validate(self._templar)
            play_context.remote_addr = play_context.remote_addr or variables["inventory_hostname"]
        connection = plugins.connection_loader.get(kind, play_context, new_stdin=None, task_uuid=task._uuid)
        if connection is None:
            raise AnsibleError(f"the connection plugin '{kind}' was not found")
        connection.set_options(keywords, self._options("connection", connection._load_name, variables))
        return connection

    def _options(self, plugin_type: str, plugin: str, variables: dict[str, Any]) -> dict[str, Any]:
        names = constants.config.get_plugin_vars(plugin_type, plugin)
        variable = lookup(variables, self._templar)
        return {name: variable(name) for name in names if name in variables}


class TaskRunner:
    """Runs the first task of a playbook as ansible-playbook does, but in this process, and any number of times."""

    def __init__(self) -> None:
        from ansible.cli.playbook import PlaybookCLI
        from ansible.parsing.dataloader import DataLoader
        from ansible.utils.display import Display

        PlaybookCLI(["ansible-playbook", "-"]).parse()
        self._arguments = dict(context.CLIARGS)
        self._loader, self._display = DataLoader(), Display()
        self._plays: dict[str, Any] = {}
        self.messages: list[str] = []  # what Ansible would have printed
        self._display.display = lambda message="", *_, **options: self.messages.append(options.get("msg", message))
        self.read_inventory(["nobody,"])
        self._manager.get_vars(host=self._inventory.get_host("nobody"))  # this loads the vars plugins

    def forget(self) -> None:
        """All that Ansible remembers of files and secrets."""
        from ansible.parsing import vault

        self._loader._FILE_CACHE.clear()
        self._loader.cleanup_all_tmp_files()
        self._loader.set_vault_secrets([])
        if ansible_version.installed() >= (2, 19):
            vault.VaultSecretsContext._current = None
        variable_files = sys.modules.get("ansible.plugins.vars.host_group_vars")
        for name in ("CANONICAL_PATHS", "FOUND", "NAK") if variable_files else ():
            getattr(variable_files, name).clear()
        for said in (self._display._warns, self._display._errors, self._display._deprecations, self.messages):
            said.clear()

    def read_inventory(self, sources: Sequence[str]) -> None:
        from ansible.cli import CLI
        from ansible.utils.context_objects import CLIArgs
        from ansible.vars.hostvars import HostVars
        from ansible.vars.manager import VariableManager

        self.forget()
        context.CLIARGS = CLIArgs({**self._arguments, "inventory": list(sources)})
        identities, files = list(constants.DEFAULT_VAULT_IDENTITY_LIST), list(self._arguments["vault_password_files"])
        self._loader.set_vault_secrets(CLI.setup_vault_secrets(self._loader, identities, files, auto_prompt=False))
        files_by_key = {"conn_pass": "connection_password_file", "become_pass": "become_password_file"}
        self._passwords = {
            key: CLI.get_password_from_file(path)
            for key, name in files_by_key.items()
            if (path := self._arguments[name])
        }
        self._inventory = InventoryManager(self._loader, list(sources), parse=False)
        self._inventory._fetch_inventory_plugins = _inventory_plugins
        self._inventory.parse_sources(cache=True)
        self._manager = VariableManager(self._loader, self._inventory, CLI.version_info(gitinfo=False))
        HostVars(self._inventory, self._manager, self._loader)  # it registers itself

    def load(self, path: str) -> Any:
        """The playbook's play. Running it leaves it as it was."""
        from ansible.playbook import Playbook

        if path not in self._plays:
            self._plays[path] = Playbook.load(path, self._manager, self._loader).get_plays()[0]
        return self._plays[path]

    def run(
        self, path: str, variables: dict[str, Any], limit: Sequence[str], check: bool
    ) -> tuple[str, dict[str, Any]] | None:
        """The first host, and the task's result there. None if the play has no hosts."""
        from ansible.playbook.play_context import PlayContext

        play, manager = self.load(path), self._manager
        self._loader.set_basedir(str(Path(path).parent))
        self._inventory.subset(",".join(limit) or None)
        manager._extra_vars = _untemplated(variables)
        manager._options_vars = {**manager._options_vars, "ansible_check_mode": check}
        hosts = self._inventory.get_hosts(self.template(play.hosts, manager.get_vars(play=play)))
        if not hosts:
            return None
        names, task = [host.name for host in hosts], _copy(play.tasks[0].block[0])
        task._variable_manager, task.check_mode = manager, check
        task.args = literal_arguments(task)  # nx passes the others itself, so their templates would be wasted
        task_vars = manager.get_vars(play, hosts[0], task, _hosts=names, _hosts_all=names)
        play_context = PlayContext(play, self._passwords)
        _PLAY_CONTEXT.set(play_context)
        return names[0], self._execute(hosts[0], task, task_vars, play_context)

    def template(self, text: Any, variables: dict[str, Any]) -> Any:
        from ansible.template import Templar

        return Templar(self._loader, variables).template(text)

    def _execute(self, host: Any, task: Any, task_vars: dict[str, Any], play_context: Any) -> dict[str, Any]:
        from ansible.executor.task_executor import TaskExecutor

        shared = (self._loader, plugins, None, self._manager)
        if ansible_version.installed() < (2, 19):
            return dict(TaskExecutor(host, task, task_vars, play_context, None, *shared).run())
        from ansible._internal._task import TaskContext

        if not hasattr(TaskContext, "create"):
            with TaskContext(task):
                return dict(TaskExecutor(host, task, task_vars, play_context, *shared).run())
        with TaskContext.create(task=task, task_vars=task_vars, host_name=host.name):
            task.squash()
            return dict(TaskExecutor(host, play_context, *shared).run().as_result_dict())


def _copy(task: Any) -> Any:
    """Running a task changes it, and leaves its parents as they were."""
    twin = task.copy(exclude_parent=True, exclude_tasks=True)
    twin._parent, twin.args = task._parent, dict(task.args)
    return twin


def _untemplated(variables: dict[str, Any]) -> Any:
    """From 2.19 on, only text that is marked as trusted is a template."""
    if ansible_version.installed() >= (2, 19):
        return variables
    from ansible.utils.unsafe_proxy import wrap_var

    return wrap_var(variables)


def _inventory_plugins() -> Iterator[Any]:
    """Each is made only when it is tried, and anew, since some remember the hosts that they have read."""
    return filter(None, map(plugins.inventory_loader.get, constants.INVENTORY_ENABLED))
