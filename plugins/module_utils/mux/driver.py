"""A multiplexer that is driven by short runs of one program. driver.sh is the node's side."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import TypeVar

from .. import launcher
from ..errors import Invalid, NexusError, NoSuchDirectory, NotFound, NotInstalled
from ..jobs.stop import Stop, survival, survivors
from ..model import DEFAULT_SIZE, Capture, Created, Launch, Session, Start
from ..node import Node, Settings
from ..shell import Plan, Reply, ShellWord, call, check_text, ignore, quote_path
from ..shell_library import for_terminal
from ..timeout import with_timeout
from ..typed_input import BSD_LINE
from .base import BySession, Multiplexer

T = TypeVar("T")

SESSION = ShellWord('"$nx_session"')  # as the multiplexer's `find` sets it
_NOT_FOUND, _NO_DIRECTORY, _TAKEN, _REFUSED, _MISSING = 3, 4, 5, 8, 127
START_SECONDS = 30


class DrivenMultiplexer(Multiplexer):
    """Its .sh file has the functions nx_NAME_VERB, for use, list, find, capture, print_server, remove and attach."""

    longest_name = 60  # bytes: it is part of a socket's name

    def __init__(self, settings: Settings) -> None:
        self._remote = settings.remote

    @abstractmethod
    def parse_list(self, output: str) -> list[Session]: ...

    @abstractmethod
    def start_command(self, name: str, script: str) -> str:
        """The call that runs a `sh` script in a new session."""

    def list_sessions(self, history: bool = False) -> Plan[list[Session]]:
        return self.plan(self._function("list"), self.parse_list)

    def find(self, name: str) -> Plan[None]:
        return self.on_session(name, ":", ignore)

    def create(
        self, node: Node, names: Sequence[str], launch: Launch, start: Start, check: bool
    ) -> BySession[Created | None]:
        for wanted, what in (
            (launch.log, "keep a log of a session"),
            (start.stdin != "terminal" or start.has_client, "follow a session's output"),
            (start.size != DEFAULT_SIZE, "give a session a size"),
            (launch.restart, "restart a session"),
            (launch.resume, "keep track of a coding agent"),
        ):
            if wanted:
                raise self.cannot(what)
        awaits_shell = start.verify and not launch.command_line
        checked = [self._check_name(name) for name in names]
        return node.each(checked, lambda name: self._create(name, launch, awaits_shell, check))

    def capture(self, name: str, rows: int, color: bool) -> Plan[Capture]:
        if color:
            raise self.cannot("give a session's colours")
        script = call(self._function("capture"), SESSION, rows)
        return self.on_session(name, script, _captured, seconds=10 if rows else 30)

    def kill(self, node: Node, names: Sequence[str], stop: Stop, check: bool) -> BySession[None]:
        def parse(said: str) -> None:
            if error := survival(survivors(said).get("session", [])):
                raise error

        if check:
            return node.each(names, self.find)
        script = call("nx_kill_session", stop.argument, SESSION, *map(self._function, ("print_server", "remove")))
        return node.each(names, lambda name: self.on_session(name, script, parse, True, stop.seconds()))

    def attach(self, name: str, read_only: bool) -> str:
        if read_only:
            raise self.cannot("attach read-only")
        return for_terminal(f"{self._use} </dev/null && {call(self._function('attach'), name)}")

    def plan(self, script: str, parse: Callable[[str], T], changes: bool = False, seconds: float = 0) -> Plan[T]:
        """It has a time limit, and its parser sees only the output of a script that succeeded."""
        return self._limited(script, lambda reply: parse(self._checked(reply)), changes, seconds)

    def on_session(
        self, name: str, script: str, parse: Callable[[str], T], changes: bool = False, seconds: float = 0
    ) -> Plan[T]:
        """The script may name SESSION."""
        return self.plan(f"{call(self._function('find'), name)} && {script}", parse, changes, seconds)

    def typing(self, name: str, typed: bytes, script: str) -> Plan[None]:
        if max(map(len, typed.splitlines()), default=0) > BSD_LINE:
            script = f"{call('nx_refuse_long_line', self.name, f'{BSD_LINE:,}')} && {script}"
        return self.on_session(name, script, ignore, changes=True, seconds=15)

    def reap_each(self, node: Node, sessions: Sequence[Session], function: str) -> BySession[bool]:
        """For one that keeps exited sessions. The function prints nothing if it has removed the session."""

        def plan(name: str) -> Plan[bool]:
            return self.on_session(name, call(function, SESSION), lambda said: not said.strip(), changes=True)

        return node.each([session.name for session in sessions], plan)

    @property
    def _use(self) -> str:
        return call(self._function("use"), self._remote)

    def _function(self, verb: str) -> str:
        return f"nx_{self.name}_{verb}"

    def _limited(self, script: str, parse: Callable[[Reply], T], changes: bool, seconds: float) -> Plan[T]:
        return with_timeout(Plan(f"{self._use} && {script}", parse, changes=changes, seconds=seconds), self.name)

    def _create(self, name: str, launch: Launch, awaits_shell: bool, check: bool) -> Plan[Created | None]:
        script = call("nx_prepare_session", self._function("find"), name, quote_path(launch.directory))
        starting = self.start_command(name, launcher.script(launch, ["nx_announce_start"]))
        if not check:
            script += f" && {call('nx_start_session', self._remote, launcher.exports(launch), ShellWord(starting))}"
            script += " && nx_await_shell" if awaits_shell else ""

        def parse(reply: Reply) -> Created | None:
            if reply.status == _TAKEN:
                return None
            if reply.status == _NO_DIRECTORY:
                raise NoSuchDirectory(f"The directory {launch.directory} does not exist")
            is_late = self._checked(reply).endswith("unready\n")
            return Created(warning="its shell has not come to its prompt" if is_late else "")

        return self._limited(script, parse, not check, START_SECONDS)

    def _check_name(self, name: str) -> str:
        if not check_text(name, "The name").strip():
            raise Invalid("A session needs a name.")
        if len(name.encode()) > self.longest_name:
            raise Invalid(f"A {self.name} session's name holds at most {self.longest_name} bytes.")
        usable = re.sub(r"[/:\x00-\x1f\x7f-\x9f]|^[-. ]| $", "_", name)
        if usable != name:
            culprit = next(char for char, kept in zip(name, usable) if char != kept)
            raise Invalid(f"{self.name} cannot take the {culprit!r} in the name '{name}'. Try '{usable}'.")
        return name

    def _checked(self, reply: Reply) -> str:
        if reply.status == 0:
            return reply.text
        if reply.status == _MISSING:
            raise NotInstalled(f"{self.name} is missing: it is not on the node's PATH")
        if reply.status == _NOT_FOUND:
            raise NotFound("Session not found")
        if reply.status == _REFUSED:
            raise NexusError(reply.text.strip())
        raise NexusError(f"{self.name} failed: {' '.join(reply.text.split()) or f'status {reply.status}'}")


def _captured(dump: str) -> Capture:
    text = "\n".join(line.rstrip(" \r") for line in dump.split("\n")).strip("\n")
    return Capture(text.split("\n") if text else [])
