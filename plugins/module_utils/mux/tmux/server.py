"""One tmux server: plans for it, the exact lookup of a name on it, and its errors."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ... import advice
from ...errors import NexusError, NotFound, NotInstalled
from ...jobs.state import KnownPane, split_pane_address
from ...node import Settings
from ...shell import Plan, Reply, ShellWord, call, quote, quote_path
from .quoting import as_printed_by_3_4

T = TypeVar("T")

SERVER = "#{pid}-#{start_time}"  # differs for a later server on the same socket
_NOT_FOUND = 3
_NO_SERVER = re.compile(r"^(no server running on |error connecting to .*\(No such file or directory\)$)", re.MULTILINE)
_GONE = re.compile(r"^(can't find (session|window|pane)|no current target|no such (session|window|pane))", re.MULTILINE)
# Such a name can be neither an id, nor a pattern, nor a client, so `=NAME:` means that session alone.
_PLAIN = re.compile(r"(?!client-|tty|pts|console)(\w[\w-]*)(?::(\d+\.\d+))?", re.ASCII)


@dataclass(frozen=True)
class Server:
    settings: Settings
    mux: str
    socket: str
    users_own: bool = False  # it reads the user's configuration, not Nexus's

    @classmethod
    def of(cls, settings: Settings) -> Server:
        """The node's nexus server."""
        return cls(settings, "tmux", settings.socket)

    @property
    def program(self) -> str:
        given = self.settings.tmux or "tmux"
        return quote_path(given) if given.startswith("~/") else given

    @property
    def setup(self) -> str:
        return call("nx_use_server", self.program, self.socket, self.users_own and self.settings.remote)

    def plan(self, script: str, parse: Callable[[str], T], changes: bool = False, seconds: float = 0) -> Plan[T]:
        """A plan whose parser sees only the output of a script that succeeded."""
        return Plan(script, lambda reply: parse(self.checked(reply)), self.setup, changes, seconds)

    def source(self, lines: Sequence[str]) -> str:
        """The call that runs lines of tmux.conf, and starts the server if need be."""
        return call("nx_source", self.users_own, "\n".join(lines))

    def checked(self, reply: Reply) -> str:
        if reply.status == 0:
            return reply.text
        said = reply.text.strip()
        if reply.status in (126, 127):
            where = f"at {self.settings.tmux}" if self.settings.tmux else "on the node's PATH"
            raise NotInstalled(
                f"tmux is missing: it is not {where}. Install it with {advice.BOOTSTRAP}, or set nexus_tmux"
            )
        if reply.status == _NOT_FOUND or _NO_SERVER.search(said) or _GONE.search(said):
            raise NotFound("Session not found")
        if re.search("version mismatch|server exited unexpectedly|server version is too old", said):
            raise NexusError(
                f"tmux cannot talk to its running server ({said}). If tmux was upgraded since the server started, "
                "point nexus_tmux at the old binary until its sessions are done"
            )
        raise NexusError(f"tmux failed: {said or f'status {reply.status}'}")


def name_arguments(name: str) -> tuple[str, str, str, bool]:
    """NAME or NAME:WINDOW.PANE, as `nx_find_session` takes it."""
    session, _, _ = split_pane_address(name)
    return session, as_printed_by_3_4(session), name.partition(":")[2], isinstance(name, KnownPane)


def plain_target(name: str) -> str | None:
    """Where tmux can find the pane by itself, which saves a call. `has-session` must guard what it is used in."""
    found = _PLAIN.fullmatch(name)
    if not found or (found[2] and not isinstance(name, KnownPane)):
        return None
    return f"={found[1]}:={found[2]}" if found[2] else f"={found[1]}:"


def find_pane(name: str) -> tuple[str, ShellWord]:
    """The lookup that must come before a call, if any, and the word for the pane in that call."""
    if target := plain_target(name):
        return "", ShellWord(quote(target))
    return f"{call('nx_find_session', *name_arguments(name))} && ", ShellWord('"$nx_pane"')
