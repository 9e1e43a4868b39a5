"""The one door to the tmux binary: a server, the exact lookup of a name on it, and its errors."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from ...errors import NexusError, NotFound, NotInstalled
from ...jobs.state import split_pane_address
from ...login import locate
from ...node import Settings
from ...shell import Plan, Reply, call, quote
from .text import as_printed_by_3_4

T = TypeVar("T")

NOT_FOUND = 3
_NO_SERVER = re.compile(r"^(no server running on |error connecting to .*\(No such file or directory\)$)", re.MULTILINE)
_GONE = re.compile(r"^(can't find (session|window|pane)|no current target|no such (session|window|pane))", re.MULTILINE)

# Debian's tmux often misses a pane's SIGCHLD, and with it the exit status. Any other child's end makes it look again.
COLLECT_STATUSES = (
    "if-shell -F '#{S:#{W:#{P:#{?pane_dead,#{?#{==:#{pane_dead_status}#{pane_dead_signal},},x,},}}}}' 'run-shell true'"
)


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
    def binary(self) -> str:
        return self.settings.tmux

    @property
    def remote(self) -> bool:
        return self.settings.remote

    @property
    def setup(self) -> str:
        which = f"nx_socket={quote(self.socket)}; nx_users_own={'yes' if self.users_own else ''}; nx_sessions="
        return f"{locate('nx_tmux', self.binary or 'tmux')}\n{which}"

    def plan(self, script: str, parse: Callable[[str], T], changes: bool = False, seconds: float = 0) -> Plan[T]:
        """A plan whose parser sees only the output of a script that succeeded."""
        return Plan(script, lambda reply: parse(self.checked(reply)), self.setup, changes, seconds)

    def checked(self, reply: Reply) -> str:
        said = reply.text.strip()
        if reply.status == 0:
            return reply.text
        if reply.status in (126, 127):
            where = f"at {self.binary}" if self.binary else "on the node's PATH"
            raise NotInstalled(f"tmux is missing: it is not {where}. Install it with `nx nodes add`, or set nexus_tmux")
        if reply.status == NOT_FOUND or _NO_SERVER.search(said) or _GONE.search(said):
            raise NotFound("Session not found")
        if re.search("version mismatch|server exited unexpectedly|server version is too old", said):
            raise NexusError(
                f"tmux cannot talk to its running server ({said}). If tmux was upgraded since the server started, "
                "point nexus_tmux at the old binary until its sessions are done"
            )
        raise NexusError(f"tmux failed: {said or f'status {reply.status}'}")


def find(name: str) -> str:
    """Shell that sets $nx_session and $nx_pane to the ids of NAME or NAME:WINDOW.PANE, or fails."""
    session, _, _ = split_pane_address(name)
    return call("nx_find_session", session, as_printed_by_3_4(session), name.partition(":")[2])


def ignore(_output: str) -> None:
    """The parser of a script that has nothing to say."""
