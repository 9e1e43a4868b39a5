"""The resident engine: a real play, in a worker of the controller, which has Ansible loaded."""

import contextlib
import io
import os
import sys
import threading
import time
from collections.abc import Iterator

import ansible
from ansible.errors import AnsibleError

from ansible_collections.nexus.fleet.plugins.plugin_utils.transport import ssh_config
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport.ansible_internals import TaskRunner
from nx.engine.play import Listener, Play, TaskEvent, ansible_failure

INVENTORY_SECONDS = 10  # for which the plays of one command share an inventory
_OUR_PLUGINS = ("ansible_collections.nexus", "ansible_collections.ansible.builtin")


class InProcess:
    """Made in the controller, and used in its workers."""

    def __init__(self, overrides: dict[str, str]) -> None:
        self.runner = TaskRunner()
        self._overrides = overrides
        self._lock = threading.Lock()
        self._inventory: tuple[list[str], float] | None = None
        self._has_crashed = False
        self._modules: set[str] = set()

    @property
    def is_clean(self) -> bool:
        """Nobody knows what another's plugin remembers, or what an unexpected error has left."""
        if len(sys.modules) != len(self._modules):
            if any(map(_is_foreign_plugin, sys.modules.keys() - self._modules)):
                return False
            self._modules = set(sys.modules)
        return not self._has_crashed

    def forget(self) -> None:
        self._inventory = None
        self.runner.forget()

    def run(self, play: Play, listener: Listener) -> None:
        with self._lock:
            try:
                self._read_inventory(play.inventory)
                found = self.runner.run(play.path, play.variables, play.limit, play.check)
            except (SystemExit, AnsibleError) as error:  # with the first, the inventory plugin has said why
                said = [*self.runner.messages, *([] if isinstance(error, SystemExit) else [f"[ERROR]: {error}"])]
                self._inventory = None
                raise ansible_failure("\n".join(said), task_began=False) from None
        if found:
            host, result = found
            self._has_crashed |= "crashed" in result
            listener(TaskEvent(host, play.playbook, "failed" if result.get("failed") else "ok", result))

    def _read_inventory(self, sources: list[str]) -> None:
        known, since = self._inventory or (None, 0)
        if sources != known or time.monotonic() - since > INVENTORY_SECONDS:
            ssh_config.forget()
            with _environment(self._overrides), contextlib.redirect_stdout(io.StringIO()):
                self.runner.read_inventory(sources)
            self._inventory = (list(sources), time.monotonic())


def _is_foreign_plugin(name: str) -> bool:
    file = getattr(sys.modules[name], "__file__", None) or ""
    if not (name.startswith(("ansible.plugins.", "ansible_collections.")) and file.endswith(".py")):
        return False
    return not (name.startswith(_OUR_PLUGINS) or file.startswith(ansible.__path__[0] + os.sep))


@contextlib.contextmanager
def _environment(overrides: dict[str, str]) -> Iterator[None]:
    """What inventory plugins and scripts would see under ansible-runner."""
    callers = {name: os.environ.get(name) for name in overrides}
    os.environ.update(overrides)
    try:
        yield
    finally:
        for name, value in callers.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
