"""Scripts that put a session on a terminal."""

from __future__ import annotations

from ...errors import Invalid
from ...shell_library import with_functions
from ...ssh_agent import DEFINE_FOLLOW_AGENT
from .server import Server, find


def attach(server: Server, name: str, read_only: bool) -> str:
    if read_only and ":" in name:
        raise Invalid(
            "tmux shows a pane by making it the active one, so a read-only attach takes a session, not a pane."
        )
    # A read-only client that is alone would resize the session for good. `-r` implies ignore-size only among others.
    keep_size = r'set-option -w -t "$nx_pane" window-size manual \; ' * read_only
    restore_size = 'nx_tmux set-option -wu -t "$nx_pane" window-size 2>/dev/null' * read_only
    target = '"$nx_pane"' if ":" in name else '"$nx_session"'
    attach_session = f'"$nx_tmux" -u -L "$nx_socket" {keep_size}attach-session {"-r " * read_only}-t {target}'
    script = f"""{_located(server, name)}
unset TMUX TMUX_PANE
{DEFINE_FOLLOW_AGENT}
nx_follow_agent {"true" if read_only else "false"}
if command -v tput >/dev/null && ! tput longname >/dev/null 2>&1; then
  echo "nx: this node does not know the terminal '$TERM', so attaching as xterm-256color" >&2
  export TERM=xterm-256color
fi
{"" if read_only else "exec "}{attach_session}
{restore_size}"""
    return with_functions(script)


def switch_client(server: Server, name: str, otherwise: str) -> str:
    """From inside this very server, move the caller's client to the session. From any other, run `otherwise`."""
    target = '"$nx_pane"' if ":" in name else '"$nx_session"'
    script = f"""{_located(server, name)}
if [ "$(nx_tmux display-message -p '#{{socket_path}}')" = "${{TMUX%,*,*}}" ]; then
  nx_tmux switch-client -t {target}
else
  {otherwise}
fi"""
    return with_functions(script)


def _located(server: Server, name: str) -> str:
    # With a terminal on stdin, tmux fails every command under a TERM that it does not know.
    return f"{server.setup}\n{find(name)} </dev/null >/dev/null || {{ echo 'Error: Session not found.' >&2; exit 3; }}"
