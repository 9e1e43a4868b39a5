"""Control over the processes that connection plugins start.

A plugin keeps its process to itself and waits on it for ever. A task runs in a worker process of its own, so it can
stand in for `subprocess.Popen` to learn of each process and give it the caller's environment.
"""

import contextlib
import json
import multiprocessing
import os
import signal
import subprocess
import threading
from collections.abc import Iterator
from types import FrameType
from typing import Any

from .runtime import CALLER_ENVIRONMENT


class _Child(subprocess.Popen[bytes]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # In a group of its own, a jump host's ssh survives when Ansible ends the worker's group.
        super().__init__(*args, **{"start_new_session": True, **kwargs})
        _started.append((threading.current_thread(), self))


_started: list[tuple[threading.Thread, _Child]] = []


def end(thread: threading.Thread | None = None, how: int = signal.SIGKILL) -> None:
    """Signal what the thread started, or with no thread, everything."""
    for owner, child in list(_started):
        if thread in (None, owner) and child.returncode is None:
            with contextlib.suppress(OSError):
                os.killpg(child.pid, how)


def _end_all_and_leave(number: int, _frame: FrameType | None = None) -> None:
    end(how=signal.SIGTERM)  # a script that must not stop halfway ignores this, and ends by itself
    os._exit(128 + number)


def _leave_with_the_play() -> None:
    """A worker has a session of its own, so nothing else ends it when the play's process is killed."""
    if play := multiprocessing.parent_process():
        play.join()
        _end_all_and_leave(signal.SIGHUP)


@contextlib.contextmanager
def supervised() -> Iterator[None]:
    threading.Thread(target=_leave_with_the_play, daemon=True).start()
    original = subprocess.Popen
    subprocess.Popen = _Child  # type: ignore[misc, assignment]
    handlers = {number: signal.signal(number, _end_all_and_leave) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        subprocess.Popen = original  # type: ignore[misc]
        for number, handler in handlers.items():
            signal.signal(number, handler)
        end()
        _started.clear()


def restore_caller_environment() -> None:
    """For the rest of this worker's life, so that a tmux server that it starts has nothing of nx's or Ansible's."""
    for name, value in json.loads(os.environ.pop(CALLER_ENVIRONMENT, "{}")).items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
