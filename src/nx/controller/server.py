"""The controller: a process that has imported Ansible, and keeps workers that serve commands.

It is a cache. It knows nothing of the fleet, and it leaves when its code or Ansible's configuration has changed.
"""

import contextlib
import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import ansible.release

from ansible_collections.nexus.fleet.plugins.plugin_utils.files import fingerprint
from nx.controller.dispatcher import Dispatcher
from nx.controller.preload import preload
from nx.controller.worker import RunCommand, Worker
from nx.engine import scratch
from nx.engine.environment import config_candidates
from nx.engine.in_process import InProcess
from nx.engine.play import COLLECTION

IDLE_SECONDS = 8 * 3600
CHECK_SECONDS = 30
CODE_CHECK_SECONDS = 0.5


def serve(path: Path, overrides: dict[str, str], run_command: RunCommand) -> None:
    settings, code = ({file: fingerprint(file) for file in files} for files in _watched_files())
    engine, pid = InProcess(overrides), os.getpid()
    preload(engine)
    os.chdir("/")
    status = {"pid": pid, "started": time.time(), "ansible": ansible.release.__version__}
    with _listening(path) as (listener, is_ours):
        dispatcher = Dispatcher(
            listener, lambda wire: Worker(wire, engine, run_command, lambda: _retire(path, pid)).serve_all(), status
        )
        code_checked = time.monotonic()
        while time.monotonic() - dispatcher.last_used < IDLE_SECONDS and is_ours():
            if not (client := dispatcher.await_client(CHECK_SECONDS)):
                continue
            is_due = time.monotonic() - code_checked > CODE_CHECK_SECONDS
            if any(fingerprint(file) != was for file, was in {**settings, **(code if is_due else {})}.items()):
                return
            dispatcher.admit(client)
            if is_due:
                code_checked = time.monotonic()
                scratch.sweep(path.parent)


@contextlib.contextmanager
def _listening(path: Path) -> Iterator[tuple[socket.socket, Callable[[], bool]]]:
    """The socket, and a test of whether the path still leads to it."""
    listener = socket.socket(socket.AF_UNIX)
    path.unlink(missing_ok=True)
    listener.bind(str(path))
    listener.listen(256)
    ours = path.stat().st_ino
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with Path(os.devnull).open("w") as nowhere:
        for descriptor in (1, 2):  # closing these tells whoever started us that we listen
            os.dup2(nowhere.fileno(), descriptor)
    try:
        yield listener, lambda: _inode(path) == ours
    finally:
        if _inode(path) == ours:
            path.unlink()


def _retire(path: Path, controller: int) -> None:
    """From a worker. The socket goes first, so that the next command starts a new controller."""
    if os.getppid() == controller:
        path.unlink(missing_ok=True)
        os.kill(controller, signal.SIGTERM)


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None


def _watched_files() -> tuple[list[str], list[str]]:
    """Those of the settings, and those of the code."""
    folders = [Path(__file__).parents[1], *(COLLECTION / name for name in ("plugins", "playbooks", "meta"))]
    code = [file for folder in folders for file in folder.rglob("*") if file.suffix in (".py", ".sh", ".yml")]
    # Any install or upgrade changes the directory of the packages.
    packages = Path(ansible.release.__file__).parents[1]
    return [str(file) for file in (packages, ansible.release.__file__, *config_candidates())], list(map(str, code))
