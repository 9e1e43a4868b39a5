"""Ending sessions."""

from __future__ import annotations

import calendar
import time

from ...model import Session
from ...shell import Plan, quote
from .server import Server, find, ignore, panes_of
from .supervisor import MARK


def kill(server: Server, name: str) -> Plan[None]:
    command = 'kill-pane -t "$nx_pane"' if ":" in name else 'kill-session -t "$nx_session"'
    return server.plan(f"{find(name)} || return\nnx_tmux {command}", ignore, changes=True)


def terminate(server: Server, name: str) -> Plan[list[int]]:
    """All that runs on the panes' terminals, but for the supervisor and for idle shells, which ignore the signal."""
    idle_shell = r"^ *[0-9]+ +(-|[^ ]*/)?(ba|da|z|k|fi|t?c|a)?sh( -l| -i| --login)*$"
    script = f"""{find(name)} && {panes_of(name, "'#{?pane_dead,,#{pane_tty}}'")} || return
for nx_tty in $nx_answer; do
  nx_rows=$(ps -o pid= -o args= -t "${{nx_tty#/dev/}}") || [ $? = 1 ] || {{ echo 'ps is needed'; return 1; }}
  for nx_pid in $(printf '%s\\n' "$nx_rows" | grep -Ev -e {quote(idle_shell)} -e {quote(MARK)} | awk '{{print $1}}'); do
    kill -TERM "$nx_pid" 2>/dev/null && echo "$nx_pid"
  done
done
return 0"""
    return server.plan(script, lambda output: [int(pid) for pid in output.split()], changes=True)


def reap(server: Server, session: Session) -> Plan[bool]:
    created = calendar.timegm(time.strptime(session.created or "", "%Y-%m-%dT%H:%M:%SZ"))
    # A live pane adds to the left side. So does one that has failed since a clean exit was listed.
    failed = "#{?#{==:#{pane_dead_status},0},,x}" if session.exit_code == 0 else ""
    unchanged = f"#{{==:#{{session_created}}#{{W:#{{P:#{{?pane_dead,{failed},x}}}}}},{created}}}"
    script = (
        f"{find(session.name)} || return\n"
        f"""nx_tmux has-session -t "$nx_session" \\; if-shell -F -t "$nx_session:" '{unchanged}' """
        """"kill-session -t '$nx_session'" 'display-message -p changed'"""
    )
    return server.plan(script, lambda output: output.strip() != "changed", changes=True)
