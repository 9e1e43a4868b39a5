"""The warm controller: a process that has imported Ansible, and forks a child for each command.

It is a cache. It knows nothing of the fleet, and it leaves when its code or Ansible's configuration has changed.
"""

import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ansible.release
from ansible.plugins.loader import init_plugin_loader

IDLE_SECONDS = 8 * 3600
CHECK_SECONDS = 30


def serve(path: Path, overrides: dict[str, str]) -> None:
    # Ansible's own importer must be the first to import the collection.
    init_plugin_loader()
    from ansible_collections.nexus.fleet.plugins.plugin_utils.files import fingerprint
    from nx.engine import worker
    from nx.engine.in_process import InProcess
    from nx.engine.preload import preload

    watched = {file: fingerprint(file) for file in _watched_files()}
    engine = InProcess(overrides)
    preload(engine)
    os.chdir("/")
    status: dict[str, Any] = {"pid": os.getpid(), "started": time.time(), "ansible": ansible.release.__version__}

    def handle(connection: socket.socket, served: int) -> None:
        if any(fingerprint(file) != was for file, was in watched.items()):
            _retire(path, status["pid"])
        else:
            worker.serve(connection, engine, {**status, "commands": served}, lambda: _retire(path, status["pid"]))

    _accept(path, handle)


def _accept(path: Path, handle: Callable[[socket.socket, int], None]) -> None:
    listener = socket.socket(socket.AF_UNIX)
    path.unlink(missing_ok=True)
    listener.bind(str(path))
    listener.listen(256)
    listener.settimeout(CHECK_SECONDS)
    ours, served, last_used = path.stat().st_ino, 0, time.monotonic()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with Path(os.devnull).open("w") as nowhere:
        for descriptor in (1, 2):  # closing these tells whoever started us that we listen
            os.dup2(nowhere.fileno(), descriptor)
    try:
        while time.monotonic() - last_used < IDLE_SECONDS and _inode(path) == ours:
            try:
                connection, _ = listener.accept()
            except TimeoutError:
                continue
            if os.fork() == 0:
                try:
                    listener.close()
                    for number in (signal.SIGCHLD, signal.SIGTERM):
                        signal.signal(number, signal.SIG_DFL)
                    signal.signal(signal.SIGINT, signal.default_int_handler)
                    handle(connection, served)
                finally:
                    os._exit(0)
            connection.close()
            served, last_used = served + 1, time.monotonic()
    finally:
        if _inode(path) == ours:
            path.unlink()


def _retire(path: Path, controller: int) -> None:
    """From a child. The socket goes first, so that the next command starts a new controller."""
    if os.getppid() == controller:
        path.unlink(missing_ok=True)
        os.kill(controller, signal.SIGTERM)


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None


def _watched_files() -> list[str]:
    from nx.engine.environment import config_candidates
    from nx.engine.play import COLLECTION

    folders = [Path(__file__).parents[1], *(COLLECTION / name for name in ("plugins", "playbooks", "meta"))]
    code = [file for folder in folders for file in folder.rglob("*") if file.suffix in (".py", ".sh", ".yml")]
    # Any install or upgrade changes the directory of the packages.
    packages = Path(ansible.release.__file__).parents[1]
    return [str(file) for file in (*code, packages, ansible.release.__file__, *config_candidates())]
