"""The door to a multiplexer that is driven by short runs of one program, and what such multiplexers share."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from .. import launcher
from ..budget import budgeted
from ..errors import Invalid, NexusError, NotFound, NotInstalled, Unsupported
from ..jobs.survivors import SECONDS_AFTER_GRACE, survival, survivors
from ..login import DEFINE_LOGIN_ENVIRONMENT, locate
from ..model import DEFAULT_GRACE, DEFAULT_SIZE, Capture, Created, Launch, Start
from ..node import Node
from ..shell import Plan, Reply, check_text, quote, quote_path
from .base import Results

T = TypeVar("T")

NOT_FOUND, TAKEN, REFUSED = 3, 5, 8  # a script's statuses; with the last, its output is the whole message
_MISSING = 127
START_SECONDS = 15


@dataclass(frozen=True)
class Program:
    name: str
    identity: str  # the option that prints its version
    greeting: str  # how that answer begins
    functions: str  # shell that defines `nx_find NAME`; the program is $nx_program
    remote: bool

    @property
    def setup(self) -> str:
        # A profile may say where the sockets are.
        login = f"{DEFINE_LOGIN_ENVIRONMENT}\nnx_login_environment\n" * self.remote
        return f"{login}{locate('nx_program', self.name)}\n{_DEFINE_AWAIT}\n{self.functions}"

    def plan(self, script: str, parse: Callable[[str], T], changes: bool = False, seconds: float = 0) -> Plan[T]:
        """A plan within a time budget, whose parser sees only the output of a script that succeeded."""
        return self._plan(script, lambda reply: parse(self._checked(reply)), changes, seconds)

    def on(self, name: str, script: str, changes: bool = False, seconds: float = 0) -> Plan[None]:
        """A plan for one session that has nothing to say."""
        return self.plan(f"{find(name)}\n{script}", lambda _: None, changes, seconds)

    def create(
        self,
        node: Node,
        names: Sequence[str],
        launch: Launch,
        how: Start,
        start: Callable[[str, str], str],
        check: bool,
    ) -> Results[Created | None]:
        """`start` makes the shell that runs a `sh` script in a new session of a name."""
        for wanted, what in (
            (launch.log, "keep a log of a session"),
            (how.stdin != "terminal" or how.has_client, "follow a session's output"),
            (how.size != DEFAULT_SIZE, "give a session a size"),
            (launch.resume, "keep track of a coding agent"),
        ):
            if wanted:
                raise Unsupported(f"{self.name} cannot {what}.")
        return node.each(names, lambda name: self._create(name, launch, functools.partial(start, name), check))

    def kill(
        self, node: Node, names: Sequence[str], grace: float | None, server: str, remove: str, check: bool
    ) -> Results[None]:
        """Both are shell for the session that was found: `server` sets $nx_pid, and `remove` has it go."""
        seconds = DEFAULT_GRACE if grace is None else grace
        script = f"""{server}
nx_left=
[ -z "$nx_pid" ] || nx_left=$(nx_stop {seconds:f} "session:$nx_pid:any:server") || {{ echo "$nx_left"; return 1; }}
{remove} || return
nx_print_survivors "$nx_left" """

        def parse(said: str) -> None:
            if error := survival(survivors(said).get("session", [])):
                raise error

        def plan(name: str) -> Plan[None]:
            if check:
                return self.on(name, "")
            return self.plan(f"{find(name)}\n{script}", parse, True, seconds + SECONDS_AFTER_GRACE)

        return node.each(names, plan)

    def _create(self, name: str, launch: Launch, start: Callable[[str], str], check: bool) -> Plan[Created | None]:
        missing = quote(f"The directory {launch.directory} does not exist")
        lines = [
            f"nx_find {quote(name)} >/dev/null; nx_found=$?",
            f"case $nx_found in 0 | {REFUSED}) return {TAKEN} ;; {NOT_FOUND}) ;; *) return $nx_found ;; esac",
            f"cd {quote_path(launch.directory)} 2>/dev/null || {{ printf %s {missing}; return {REFUSED}; }}",
        ]
        # The session may be over in an instant, so the sign of its start is that it has removed a file.
        script = f'rm -f "$NX_STARTING"; unset NX_STARTING\n{launcher.script(launch, self.remote)}'
        starting = [
            f'export NX_STARTING="$nx_scratch/starting" {launcher.CARRIER}={quote(launcher.exports(launch))}',
            ': >"$NX_STARTING"',
            f"{start(script)} || return",
            """nx_await test ! -e "$NX_STARTING" || { echo 'the command did not start'; return 1; }""",
        ]

        def parse(reply: Reply) -> Created | None:
            if reply.status == TAKEN:
                return None
            self._checked(reply)
            return Created()

        return self._plan("\n".join(lines if check else lines + starting), parse, not check, START_SECONDS)

    def capture(self, name: str, dump: str, rows: int, color: bool) -> Plan[Capture]:
        """`dump` is shell that writes all the history to $nx_scratch/dump, with wrapped lines joined."""
        if color:
            raise Unsupported(f"{self.name} cannot give a session's colours.")
        last = f"tail -n {rows + _TALLEST_SCREEN}" if rows else "cat"
        return self.plan(f'{find(name)}\n{dump}\n{last} "$nx_scratch/dump"', _captured, seconds=10 if rows else 30)

    def attach(self, name: str, command: str, read_only: bool) -> str:
        if read_only:
            raise Unsupported(f"{self.name} cannot attach read-only.")
        return f"""{self.setup}
nx_find {quote(name)} </dev/null >&2
case $? in 0) ;; {NOT_FOUND}) echo 'Error: Session not found.' >&2; exit 3 ;; *) exit 1 ;; esac
if command -v tput >/dev/null && ! tput longname >/dev/null 2>&1; then export TERM=xterm-256color; fi
{command}"""

    def check_name(self, name: str, most_bytes: int) -> str:
        if not check_text(name, "The name").strip():
            raise Invalid("A session needs a name.")
        if len(name.encode()) > most_bytes:
            raise Invalid(f"A {self.name} session's name holds at most {most_bytes} bytes.")
        usable = re.sub(r"[/:\x00-\x1f\x7f-\x9f]|^[-. ]| $", "_", name)
        if usable != name:
            culprit = next(char for char, kept in zip(name, usable) if char != kept)
            raise Invalid(f"{self.name} cannot take the {culprit!r} in the name '{name}'. Try '{usable}'.")
        return name

    def _plan(self, script: str, parse: Callable[[Reply], T], changes: bool, seconds: float) -> Plan[T]:
        probe = f'"$nx_program" {self.identity} 2>/dev/null'
        confirm = f"case $({probe}) in {quote(self.greeting)}*) ;; *) return {_MISSING} ;; esac"
        return budgeted(Plan(f"{confirm}\n{script}", parse, self.setup, changes, seconds), self.name)

    def _checked(self, reply: Reply) -> str:
        said = " ".join(reply.text.split())
        if reply.status == 0:
            return reply.text
        if reply.status == _MISSING:
            raise NotInstalled(f"{self.name} is missing: it is not on the node's PATH")
        if reply.status == NOT_FOUND:
            raise NotFound("Session not found")
        if reply.status == REFUSED:
            raise NexusError(reply.text.strip())
        raise NexusError(f"{self.name} failed: {said or f'status {reply.status}'}")


_TALLEST_SCREEN = 500  # blank rows may follow the output

# Repeats a command until it succeeds, for some seconds.
_DEFINE_AWAIT = """nx_await() {
  nx_tries=300
  until "$@"; do [ $((nx_tries -= 1)) -gt 0 ] || return 1; sleep 0.02; done
}"""


def find(name: str) -> str:
    return f"nx_find {quote(name)} || return"


def _captured(dump: str) -> Capture:
    text = "\n".join(line.rstrip(" \r") for line in dump.split("\n")).strip("\n")
    return Capture(text.split("\n") if text else [])
