"""What needs the controlling terminal. A command in the controller has none, so it calls back to the client."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn


class HandBack(BaseException):
    """The command must run in the client, from its start. Raise this only before it has done anything."""

    def __init__(self, for_good: bool = False) -> None:
        self.for_good = for_good


def _ask(question: str) -> str:
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline()


def _filter(argv: list[str], text: str) -> str:
    return subprocess.run(argv, input=text, stdout=subprocess.PIPE, text=True, check=False).stdout


def _replace(argv: list[str]) -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
    os.execvp(argv[0], argv)


SERVICES: dict[str, Callable[..., Any]] = {"ask": _ask, "filter": _filter, "replace": _replace}


class Terminal:
    def __init__(self, call_client: Callable[..., Any] | None = None) -> None:
        self._call_client = call_client

    @property
    def interactive(self) -> bool:
        return os.isatty(0)

    def stay_in_client(self, for_good: bool = False) -> None:
        """For a command that lives long or needs more of the terminal than this class offers."""
        if self._call_client:
            raise HandBack(for_good)

    def ask(self, question: str) -> str:
        return str(self._call("ask", question)).strip()

    def confirm(self, question: str) -> bool:
        return self.ask(f"{question} [y/N] ").lower() in ("y", "yes")

    def filter(self, argv: Sequence[str], text: str) -> str:
        """Run a program such as fzf, which reads its input and talks to the terminal."""
        return str(self._call("filter", list(argv), text))

    def replace_process(self, argv: Sequence[str]) -> None:
        self._call("replace", [str(word) for word in argv])

    def _call(self, name: str, *arguments: Any) -> Any:
        sys.stdout.flush()
        sys.stderr.flush()
        return self._call_client(name, *arguments) if self._call_client else SERVICES[name](*arguments)
