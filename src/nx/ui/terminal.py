"""The caller's terminal and processes. A command in the controller has neither, so it asks the client."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from nx.controller import services

client: Callable[..., Any] | None = None  # in a worker: calls a service of the command's client


class HandBack(BaseException):
    """The command must run in the client, from its start. Raise this only before it has done anything."""

    def __init__(self, for_good: bool = False) -> None:
        self.for_good = for_good


class Replace(BaseException):
    """The client is to become this program."""

    def __init__(self, argv: list[str]) -> None:
        self.argv = argv


def _call(name: str, *arguments: Any) -> Any:
    return client(name, *arguments) if client else services.SERVICES[name](*arguments)


def write(descriptor: int, data: bytes) -> None:
    """Past sys.stdout, whose lock a thread that waits on a full pipe would hold when nx wants to leave."""
    if data:
        _call("write", descriptor, bytes(data))


def read(size: int, wait: bool = True) -> bytes | None:
    """Past sys.stdin. None if it has nothing yet."""
    found: bytes | None = _call("read", size, wait)
    return found


def columns() -> int:
    return int(_call("columns"))


def outputs_are_one() -> bool:
    """Whether stdout and stderr lead to the same place."""
    return bool(_call("outputs_are_one"))


class Terminal:
    @property
    def interactive(self) -> bool:
        return sys.stdin.isatty()

    def stay_in_client(self, for_good: bool = False) -> None:
        """For a command that lives for days or needs more of the terminal than this module offers."""
        if client:
            raise HandBack(for_good)

    def ask(self, question: str) -> str:
        sys.stdout.flush()
        print(question, end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip()

    def confirm(self, question: str) -> bool:
        return self.ask(f"{question} [y/N] ").lower() in ("y", "yes")

    def filter(self, argv: Sequence[str], text: str) -> str:
        """Run a program such as fzf, which reads its input and talks to the terminal."""
        _flush()
        return str(_call("run_filter", list(argv), text))

    def replace_process(self, argv: Sequence[str]) -> NoReturn:
        _flush()
        if client:
            raise Replace([str(word) for word in argv])
        services.replace([str(word) for word in argv])


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
