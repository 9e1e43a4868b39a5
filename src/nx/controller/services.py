"""What only the caller's own process can do: all that touches its terminal or starts its processes.

So limits, niceness, job control and descriptors are the caller's. Like `wire`, this imports next to nothing.
"""

import _signal  # type: ignore[import-not-found]
import _thread
import os
import select

from nx.controller.protocol import SILENT_HEARTBEATS, Wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

_spawned: list[int] = []


def write(descriptor: int, data: bytes) -> None:
    unwritten = memoryview(data)
    while unwritten:
        try:
            unwritten = unwritten[os.write(descriptor, unwritten) :]
        except BlockingIOError:  # another program has made it non-blocking
            select.select([], [descriptor], [])


def read(size: int, wait: bool = True) -> bytes | None:
    """From stdin. None if it has nothing yet."""
    return os.read(0, size) if select.select([0], [], [], None if wait else 0)[0] else None


def columns() -> int:
    return os.get_terminal_size(1).columns or 80


def outputs_are_one() -> bool:
    return os.path.sameopenfile(1, 2)


def run_filter(argv: list[str], text: str) -> str:
    import subprocess

    return subprocess.run(argv, input=text, stdout=subprocess.PIPE, text=True, check=False).stdout


def spawn(argv: list[str], *descriptors: int) -> int:
    """In a session of its own, with those three descriptors and no other."""
    _spawned[:] = [pid for pid in _spawned if not os.waitpid(pid, os.WNOHANG)[0]]
    if pid := os.fork():
        _spawned.append(pid)
        return pid
    try:
        os.setsid()
        for number, descriptor in enumerate(descriptors):
            os.dup2(descriptor, number)
        os.closerange(3, max(map(int, os.listdir("/dev/fd"))) + 1)
        replace(argv)
    finally:
        os._exit(127)


def replace(argv: list[str]) -> "NoReturn":
    for number in (_signal.SIGPIPE, _signal.SIGXFSZ):  # Python ignores these, and the program would inherit that
        _signal.signal(number, _signal.SIG_DFL)
    if "/" in argv[0]:  # execvp imports modules
        os.execv(argv[0], argv)
    os.execvp(argv[0], argv)


SERVICES: "dict[str, Callable[..., Any]]" = {
    each.__name__: each for each in (write, read, columns, outputs_are_one, run_filter, spawn)
}


def attend(wire: Wire, worker: int) -> "Any":
    """Serve the worker until its last message, which is the result. Raises OSError if it has ended or frozen."""
    while True:
        descriptors: list[int] = []
        try:
            message = wire.receive(SILENT_HEARTBEATS, descriptors)
        except TimeoutError:
            os.kill(worker, _signal.SIGKILL)  # it must not go on when it wakes
            raise
        if message is None:
            continue
        number, name, arguments = message
        if name == "end":
            return arguments
        if name == "read":  # output goes on meanwhile
            _thread.start_new_thread(_answer, (wire, number, name, arguments))
        else:
            _answer(wire, number, name, [*arguments, *descriptors])
        for descriptor in descriptors:
            os.close(descriptor)


def _answer(wire: Wire, number: int, name: str, arguments: "list[Any]") -> None:
    answer: tuple[int, Any, Any]
    try:
        answer = (number, None, SERVICES[name](*arguments))
    except OSError as error:
        answer = (number, (error.errno, error.strerror, error.filename), None)
    try:
        wire.send(answer)
    except OSError:  # after Ctrl-C it expects none
        pass
