"""The warm engine: a real play, in a fresh child of the controller, which has Ansible loaded."""

import contextlib
import functools
import io
import os
import signal
from pathlib import Path
from typing import Any

from ansible import constants, context
from ansible.cli import CLI
from ansible.cli.playbook import PlaybookCLI
from ansible.errors import AnsibleError
from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.playbook import Playbook
from ansible.plugins.callback import CallbackBase
from ansible.utils.context_objects import CLIArgs
from ansible.utils.unsafe_proxy import wrap_var
from ansible.vars.manager import VariableManager

from nx.engine import environment
from nx.engine.play import SKIPPED_TAG, Listener, Play, TaskEvent, ansible_failure


class _Relay(CallbackBase):
    CALLBACK_VERSION = 2.0

    def __init__(self, listener: Listener) -> None:
        super().__init__()
        self._listener = listener
        self.task_began = False

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        self.task_began = True

    def v2_runner_on_ok(self, result: Any) -> None:
        self._tell("ok", result)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self._tell("ok" if ignore_errors else "failed", result)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self._tell("unreachable", result)

    def _tell(self, status: str, result: Any) -> None:
        self._listener(TaskEvent(result._host.name, result._task.name, status, result._result))


class InProcess:
    """Made in the controller, used in its children. A child keeps its inventory for the plays of its one command."""

    def __init__(self, overrides: dict[str, str]) -> None:
        self._overrides = overrides
        PlaybookCLI(["ansible-playbook", "--skip-tags", SKIPPED_TAG, "-"]).parse()
        self._arguments = dict(context.CLIARGS)
        self.loader = DataLoader()
        nobody = InventoryManager(self.loader, ["nobody,"])
        self.variables = VariableManager(self.loader, nobody, CLI.version_info(gitinfo=False))
        self.variables.get_vars(host=nobody.get_host("nobody"))  # this loads the vars plugins
        self._inventory_plugins = nobody._fetch_inventory_plugins()
        self._plays: dict[str, list[Any]] = {}

    def run(self, play: Play, listener: Listener) -> None:
        callers, output = dict(os.environ), io.StringIO()
        relay = _Relay(listener)
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        added = environment.with_undo({**callers, **self._overrides}).items() - callers.items()
        os.environ.update(added)
        try:
            with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
                self._execute(play, relay)
        except SystemExit:  # the inventory plugin has said why
            raise ansible_failure(output.getvalue(), relay.task_began) from None
        except AnsibleError as error:
            raise ansible_failure(f"{output.getvalue()}\n[ERROR]: {error}", relay.task_began) from None
        finally:
            for name, _ in added:
                os.environ.pop(name, None)
            os.environ.update({name: callers[name] for name, _ in added if name in callers})
            for number, handler in handlers.items():
                signal.signal(number, handler)

    def load(self, path: str) -> list[Any]:
        """The plays of a playbook. Running a play leaves it as it was, so the controller loads each one ahead."""
        if path not in self._plays:
            self._plays[path] = Playbook.load(path, self.variables, self.loader).get_plays()
        return self._plays[path]

    def _execute(self, play: Play, relay: _Relay) -> None:
        context.CLIARGS = CLIArgs({**self._arguments, "check": play.check, "inventory": play.inventory})
        inventory = self._inventory(tuple(play.inventory))
        inventory.subset(",".join(play.limit) or None)
        # At Ansible's 1 ms, waiting takes a tenth of a core; and many hosts take long anyway.
        hosts = len(play.variables.get("nexus_targets") or inventory.hosts)
        constants.DEFAULT_INTERNAL_POLL_INTERVAL = min(0.002 + hosts / 10_000, 0.01)
        self.variables.set_inventory(inventory)
        self.variables._extra_vars = wrap_var(play.variables)
        self.loader.set_basedir(str(Path(play.path).parent))
        queue_manager = TaskQueueManager(inventory, self.variables, self.loader, self._passwords())
        _listen(queue_manager, relay)
        try:
            for each in self.load(play.path):
                each.check_mode = play.check
                queue_manager.run(each)
        finally:
            queue_manager.cleanup()
            self.loader.cleanup_all_tmp_files()

    @functools.cache  # noqa: B019 - the object lives as long as its process
    def _inventory(self, sources: tuple[str, ...]) -> Any:
        files = list(self._arguments["vault_password_files"])
        self.loader.set_vault_secrets(
            CLI.setup_vault_secrets(self.loader, list(constants.DEFAULT_VAULT_IDENTITY_LIST), files, auto_prompt=False)
        )
        inventory = InventoryManager(self.loader, list(sources), parse=False)
        inventory._fetch_inventory_plugins = lambda: self._inventory_plugins
        inventory.parse_sources(cache=True)
        return inventory

    def _passwords(self) -> dict[str, str]:
        files = {"conn_pass": "connection_password_file", "become_pass": "become_password_file"}
        return {key: CLI.get_password_from_file(path) for key, name in files.items() if (path := self._arguments[name])}


def _listen(queue_manager: Any, relay: _Relay) -> None:
    """Make the relay the only callback."""
    if hasattr(relay, "_init_callback_methods"):
        relay._init_callback_methods()
        queue_manager._callback_plugins.append(relay)
    else:  # ansible-core 2.18
        queue_manager._stdout_callback, queue_manager._callbacks_loaded = relay, True
