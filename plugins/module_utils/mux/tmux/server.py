"""The one door to the tmux binary: a server, the exact lookup of a name on it, and its errors."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from ...errors import Invalid, NexusError, NotFound, NotInstalled
from ...login import locate
from ...node import Settings
from ...shell import Plan, Reply, quote
from .text import as_printed_by_3_4

T = TypeVar("T")

NOT_FOUND = 3
_NO_SERVER = re.compile(r"^(no server running on |error connecting to .*\(No such file or directory\)$)", re.MULTILINE)
_GONE = re.compile(r"^(can't find (session|window|pane)|no current target|no such (session|window|pane))", re.MULTILINE)

# Debian's tmux often misses a pane's SIGCHLD, and with it the exit status. Any other child's end makes it look again.
COLLECT_STATUSES = (
    "if-shell -F '#{S:#{W:#{P:#{?pane_dead,#{?#{==:#{pane_dead_status}#{pane_dead_signal},},x,},}}}}' 'run-shell true'"
)

# -u: without it and a UTF-8 locale, tmux prints `_` for whatever is not ASCII.
# nx_read is for commands that change nothing: a server that is just leaving fails them once, and is gone the next time.
# nx_find matches in the shell, because tmux reads a target as a prefix, a pattern, an id or a client as well.
_FUNCTIONS = r"""nx_tmux() { "$nx_tmux" -u -L "$nx_socket" "$@"; }
nx_read() {
  nx_answer=$(exec "$nx_tmux" -u -L "$nx_socket" "$@" 2>&1) && return
  nx_failure=$?
  case $nx_answer in
    *'server exited'* | *'lost server'*) sleep 0.1; nx_answer=$(nx_tmux "$@" 2>&1) && return ;;
  esac
  printf '%s\n' "$nx_answer"
  return "$nx_failure"
}
nx_sessions=
nx_find() {
  if [ -z "$nx_sessions" ]; then
    nx_read list-sessions -F '#{session_id} #{pane_id} $x #{session_name}' || return
    nx_sessions=$nx_answer
  fi
  nx_session=; set -f; IFS='
'
  for nx_row in $nx_sessions; do
    case ${nx_row#* * } in
      '$x '"$1" | '\$x '"$2") nx_session=${nx_row%% *}; nx_pane=${nx_row#* }; nx_pane=${nx_pane%% *}; break ;;
    esac
  done
  set +f; unset IFS
  [ -n "$nx_session" ] || return 3
  [ -n "$3" ] || return 0
  nx_read has-session -t "$nx_session:=$3" \; display-message -p -t "$nx_session:=$3" '#{pane_id}' || return
  nx_pane=$nx_answer
}"""


class NoServer(NotFound):
    pass


@dataclass(frozen=True)
class Server:
    mux: str = "tmux"
    socket: str = "nexus"
    binary: str = ""
    remote: bool = True
    users_own: bool = False  # it reads the user's configuration, not Nexus's

    @classmethod
    def of(cls, settings: Settings) -> Server:
        """The node's nexus server."""
        return cls(socket=settings.socket, binary=settings.tmux, remote=settings.remote)

    @property
    def setup(self) -> str:
        which = f"nx_socket={quote(self.socket)}; nx_users_own={'yes' * self.users_own}"
        return f"{locate('nx_tmux', self.binary or 'tmux')}\n{which}\n{_FUNCTIONS}"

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
        if _NO_SERVER.search(said):
            raise NoServer("Session not found")
        if reply.status == NOT_FOUND or _GONE.search(said):
            raise NotFound("Session not found")
        if re.search("version mismatch|server exited unexpectedly|server version is too old", said):
            raise NexusError(
                f"tmux cannot talk to its running server ({said}). If tmux was upgraded since the server started, "
                "point nexus_tmux at the old binary until its sessions are done"
            )
        raise NexusError(f"tmux failed: {said or f'status {reply.status}'}")


def find(name: str) -> str:
    """Shell that sets $nx_session and $nx_pane to the ids of NAME or NAME:WINDOW.PANE, or fails."""
    session, colon, pane = name.partition(":")
    if colon and not re.fullmatch(r"[^.:;$@%={}!^+*-][^.:;]*(\.\d+)?", pane):
        raise Invalid(f"'{name}' does not name a pane. Write NAME:WINDOW.PANE, such as {session}:0.1.")
    return f"nx_find {quote(session)} {quote(as_printed_by_3_4(session))} {quote(pane)}"


def panes_of(name: str, fields: str) -> str:
    """Shell that follows `find`: it sets $nx_answer to a row for each pane of the session, or for the named pane."""
    if ":" in name:
        return f'nx_read has-session -t "$nx_pane" \\; display-message -p -t "$nx_pane" {fields}'
    return f'nx_read has-session -t "$nx_session" \\; list-panes -s -t "$nx_session" -F {fields}'


def ignore(_output: str) -> None:
    """The parser of a script that has nothing to say."""
