"""A cheap way to hear that something on a server has changed."""

from __future__ import annotations

from ...filters import DEFINE_AWK
from ...shell import quote
from .server import COLLECT_STATUSES, Server

_STATE = "#{pane_id}:#{session_id}:#{pane_dead}#{pane_dead_status}:#{window_activity}:#{@nx_mark}:#{session_name}"
_ONLY_CHANGES = '$0 != "tick" { state = state $0; next } state != last || !seen { print "changed"; fflush() }'
_POLLS_PER_CLIENT = 30


def pulse(server: Server, seconds: float) -> str:
    """A script that prints a line at once, and then after each look that finds a difference.

    Starting a process costs more than a look does, so one tmux client makes many, and from 3.2 on pauses by itself.
    """
    look = f"{COLLECT_STATUSES} \\; list-panes -a -F {quote(_STATE)} \\; display-message -p tick \\; run-shell"
    program = _ONLY_CHANGES + ' { last = state; state = ""; seen = 1 }'
    return f"""{server.setup}
{DEFINE_AWK}
set --
for nx_poll in {" ".join(["x"] * _POLLS_PER_CLIENT)}; do
  case ${{nx_version=$("$nx_tmux" -V)}} in
    'tmux 3.'[01] | 'tmux 3.'[01][a-z]) set -- "$@" {look} 'sleep {seconds:g}' \\; ;;
    *) set -- "$@" {look} -d {seconds:g} \\; ;;
  esac
done
while :; do nx_tmux "$@" 2>/dev/null || {{ echo tick; sleep {seconds:g}; }}; done | nx_awk {quote(program)}"""
