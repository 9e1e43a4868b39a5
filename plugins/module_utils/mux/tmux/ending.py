"""Shell functions that block, without polling, until a pane's command has ended."""

from __future__ import annotations

from .pane import STATUS_FIELDS
from .supervisor import ENDED

_HOOKS = " \\; ".join(
    f"set-option -g '{hook}[71]' 'wait-for -S {ENDED}'"
    for hook in ("pane-died", "pane-exited", "after-kill-pane", "window-unlinked", "session-closed")
)
_STATUS = ":".join(STATUS_FIELDS.values())

# nx_block runs a command so that SIGTERM to the subshell that called nx_stoppable ends it too.
# nx_hold opens the pane's terminal as fd 3. While it is open, a supervised pane outlives its command; and for any
# other, tmux hears of the exit by SIGCHLD alone, which it then does not miss.
# nx_until blocks until a format is true of the pane, and fails if the pane is gone. tmux tests and sleeps in one step.
FUNCTIONS = f"""nx_stoppable() {{ nx_child=; trap 'kill $nx_child 2>/dev/null; exit' TERM; }}
nx_block() {{ "$@" 3>&- & nx_child=$!; wait $nx_child; }}
nx_hold() {{
  nx_read {_HOOKS} \\; has-session -t "$nx_pane" \\; display-message -p -t "$nx_pane" \\
    '#{{?pane_dead,,#{{pane_tty}}}}' || return
  [ -w "$nx_answer" ] && command exec 3>>"$nx_answer" || nx_tmux run-shell true
}}
nx_until() {{
  while nx_state=$(nx_tmux has-session -t "$nx_pane" \\; display-message -p -t "$nx_pane" "$1" 2>/dev/null); do
    [ "$nx_state" = 1 ] && return
    nx_block "$nx_tmux" -L "$nx_socket" has-session -t "$nx_pane" \\; \\
      if-shell -F -t "$nx_pane" "$1" '' 'wait-for {ENDED}' >/dev/null 2>&1
  done
  return 3
}}
nx_await_end() {{
  nx_until '#{{||:#{{pane_dead}},#{{!=:#{{@nx_status}},}}}}' || return
  for nx_try in 1 2 3; do
    nx_status=$(nx_tmux has-session -t "$nx_pane" \\; display-message -p -t "$nx_pane" '{_STATUS}') || return 3
    [ "$nx_status" = 1::: ] || return 0
    nx_tmux run-shell 'sleep 0.02'
  done
}}
nx_await_death() {{ exec 3>&-; nx_until '#{{pane_dead}}' && nx_tmux run-shell true; }}"""


def status_row(printed: str) -> dict[str, str]:
    """$nx_status, as `exit_code` takes it."""
    return dict(zip(STATUS_FIELDS, printed.strip().split(":")))
