"""Control over the processes that connection plugins start.

A plugin keeps its process to itself and waits on it for ever. So this stands in for `subprocess.Popen`, to learn of
each process that a `Supervised` thread starts.
"""

import contextlib
import json
import multiprocessing
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from ..runtime import CALLER_ENVIRONMENT
from . import channel
from .pool import POOL


class Supervised(threading.Thread):
    def __init__(self, work: Callable[[], None]) -> None:
        super().__init__(target=work, daemon=True)
        self.children: list[subprocess.Popen[bytes]] = []
        subprocess.Popen = _Child  # type: ignore[misc, assignment]

    def end_children(self, how: int = signal.SIGKILL) -> None:
        for child in self.children:
            if child.returncode is None:
                with contextlib.suppress(OSError):
                    os.killpg(child.pid, how)


class _Child(subprocess.Popen[bytes]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        thread = threading.current_thread()
        # In a group of its own, a jump host's ssh survives when Ansible ends the worker's group.
        super().__init__(*args, **{"start_new_session": isinstance(thread, Supervised), **kwargs})
        if isinstance(thread, Supervised):
            thread.children.append(self)


def end_all() -> None:
    """For a process that is about to leave. A script that must not stop halfway ignores this, and ends by itself."""
    channel.interrupt_all()
    for thread in threading.enumerate():
        if isinstance(thread, Supervised):
            thread.end_children(signal.SIGTERM)


@contextlib.contextmanager
def for_one_task() -> Iterator[None]:
    """In Ansible's worker, which lives for one task: its children get the caller's environment, and end with it."""
    if POOL.outlives_command:
        yield
        return
    if CALLER_ENVIRONMENT in os.environ:
        # ansible-runner kills the play's group, which before ansible-core 2.19 holds this worker, but not its ssh.
        with contextlib.suppress(PermissionError):
            os.setsid()
    _restore_caller_environment()
    threading.Thread(target=_leave_with_the_play, daemon=True).start()
    handlers = {number: signal.signal(number, _end_all_and_leave) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        POOL.close_idle()
        end_all()


def _end_all_and_leave(number: int, _frame: FrameType | None = None) -> None:
    end_all()
    os._exit(128 + number)


def _leave_with_the_play() -> None:
    """A worker has a session of its own, so nothing else ends it when the play's process is killed."""
    if play := multiprocessing.parent_process():
        play.join()
        _end_all_and_leave(signal.SIGHUP)


def _restore_caller_environment() -> None:
    """So that a tmux server that is started here has nothing of nx's or Ansible's."""
    for name, value in json.loads(os.environ.pop(CALLER_ENVIRONMENT, "{}")).items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
