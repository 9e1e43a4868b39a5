"""Scripts for a node's `sh`: how text is quoted into them, and how their answers are told from noise."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from .errors import Invalid, ReplyLost

T = TypeVar("T")

UNKNOWN_OUTCOME = "outcome unknown, so look before you repeat it"


class ShellWord(str):
    """Text that is shell already, and so is not quoted again."""


@dataclass(frozen=True)
class ShellOutput:
    status: int
    stdout: bytes
    stderr: str


class Shell(Protocol):
    def run(self, script: str, seconds: float, *, changes: bool = False, fresh_login: bool = False) -> ShellOutput:
        """Feed the script to `sh` on the node, after the functions that it calls. Raises Unreachable, also when late.

        One that `changes` something is never sent twice.
        """


@dataclass(frozen=True)
class Reply:
    """What one plan's script returned and printed, errors included."""

    status: int
    data: bytes

    @cached_property
    def text(self) -> str:
        return self.data.decode(errors="replace")


@dataclass(frozen=True)
class Plan(Generic[T]):
    """A script and the parser of its reply. The script is a function's body: it ends with `return`, not `exit`."""

    script: str
    parse: Callable[[Reply], T]
    setup: str = ""  # runs once for a row of plans that share it
    changes: bool = False
    seconds: float = 0  # how long it may take, if that is more than a moment
    has_timeout: bool = False  # the script itself gives up when its time is over
    fresh_login: bool = False  # it starts a server, which keeps the environment of its login for good


def check_text(text: str, what: str = "The text") -> str:
    if "\0" in text:
        raise Invalid(f"{what} holds a NUL byte, which a terminal or a shell cannot carry.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Invalid(f"{what} is not valid UTF-8.") from None
    return text


def quote(text: str) -> str:
    return shlex.quote(check_text(text))


def call(function: str, *arguments: object) -> str:
    """A call of a shell function, or of a program. True is a word, and False an empty one."""
    return " ".join([function, *map(_word, arguments)])


def _word(argument: object) -> str:
    if isinstance(argument, bool):
        return "yes" if argument else "''"
    return argument if isinstance(argument, ShellWord) else quote(str(argument))


def function(name: str, *lines: str) -> str:
    """The definition of a function that is made of calls."""
    return "\n".join([f"{name}() {{", ":", *lines, "}"])


def quote_path(path: str) -> ShellWord:
    """A path on the node, where `~` and a relative path start at the node's home."""
    if path.startswith("/"):
        return ShellWord(quote(path))
    if other_home := re.match(r"~\w[\w.-]*(/|\Z)", path, re.ASCII):
        rest = path[other_home.end() :]
        return ShellWord(other_home[0] + (quote(rest) if rest else ""))
    return ShellWord('"$HOME"' if path in ("", "~") else '"$HOME"/' + quote(path.removeprefix("~/")))


def ignore(_output: object) -> None:
    """The parser of a script that has nothing to say."""


def token() -> str:
    """A word that no output holds by chance."""
    return "nx" + os.urandom(8).hex()


def compose(plans: Sequence[Plan[T]], mark: str) -> str:
    """One block, so that a script that was cut short on its way runs nothing."""
    lines, setup = ["nx_mend_printf", f"echo {mark}"], ""
    for plan in plans:
        if plan.setup != setup:
            setup = plan.setup
            lines.append(setup)
        lines += [function("nx_step", plan.script), "nx_step 2>&1", f"printf '\\n%s\\n%s\\n' $? {mark}"]
    return "\n".join(["{", *lines, "} </dev/null", ""])


def split_replies(output: ShellOutput, mark: str, count: int) -> list[Reply]:
    noise, started, answer = output.stdout.partition(f"{mark}\n".encode())
    parts = answer.split(f"\n{mark}\n".encode())
    if len(parts) != count + 1:
        said = output.stderr.strip() or ("" if started else noise.decode(errors="replace").strip())
        last_line = said.rpartition("\n")[2]
        raise ReplyLost(f"the node's shell ended early: {last_line or f'status {output.status}'}")
    return [Reply(int(status), data) for data, _, status in (part.rpartition(b"\n") for part in parts[:-1])]
