"""Running a file of tmux commands, on a server that is started if need be."""

from __future__ import annotations

from collections.abc import Sequence

from ...logind import DEFINE_USER_SCOPE
from ...shell import quote
from ...ssh_agent import DEFINE_FOLLOW_AGENT

# The nexus server reads Nexus's configuration or none, and any other the user's. It must not hold a directory open.
# A connection that only starts a pane soon ends, so it does not take the agent from somebody who is attached.
_SOURCE = r"""nx_source() (
  cd /
  nx_conf=$HOME/.config/nexus/tmux.conf
  [ -r "$nx_conf" ] || nx_conf=/dev/null
  if [ -n "${nx_users_own-}" ]; then set --; else set -- -f "$nx_conf"; fi
  nx_attached() { [ -n "$(nx_tmux list-clients </dev/null 2>/dev/null)" ]; }
  nx_follow_agent nx_attached
  nx_start=command
  if nx_logind && ! nx_tmux list-sessions </dev/null >/dev/null 2>&1 && nx_scope_works; then nx_start=nx_in_scope; fi
  nx_with_lines "$nx_start" "$nx_tmux" -u -L "$nx_socket" "$@" start-server \;
)"""
DEFINE_SOURCE = f"{DEFINE_USER_SCOPE}\n{DEFINE_FOLLOW_AGENT}\n{_SOURCE}"  # nx_source reads the lines on stdin


def source(lines: Sequence[str]) -> str:
    """Shell that runs lines of tmux.conf. A failed command ends its own line, and the next line still runs."""
    return f"{DEFINE_SOURCE}\nprintf '%s\\n' {' '.join(map(quote, lines))} | nx_source"


def on_running_server(lines: Sequence[str]) -> str:
    """As `source`, but it starts no server."""
    return f"printf '%s\\n' {' '.join(map(quote, lines))} | nx_with_lines nx_tmux"
