"""Ending sessions."""

from __future__ import annotations

import calendar
import time

from ...model import Session
from ...shell import Plan
from .server import Server, find, ignore


def kill(server: Server, name: str) -> Plan[None]:
    command = 'kill-pane -t "$nx_pane"' if ":" in name else 'kill-session -t "$nx_session"'
    return server.plan(f"{find(name)} || return\nnx_tmux {command}", ignore, changes=True)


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
