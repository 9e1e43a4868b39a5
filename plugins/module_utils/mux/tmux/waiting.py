"""Waiting on the node: for a command's exit, for a line, or for silence.

A few subshells race. Each tells a judge its process id and perhaps a verdict; the first verdict ends them all.
"""

from __future__ import annotations

from ...errors import NexusError, NotFound, TimedOut
from ...filters import DEFINE_AWK, check_pattern, define_grep
from ...model import LONGEST_WAIT, WATCHING, Condition, Waited, worst_exit_code
from ...shell import Plan, Reply, quote, token
from . import ending, matching
from .pane import exit_code
from .server import Server, find, panes_of

_RACE = f"""nx_enter() {{ nx_stoppable; echo "racer $(exec /bin/sh -c 'echo $PPID')" >&4; }}
nx_judge() {{
  nx_racers=; nx_verdict=
  while IFS= read -r nx_line; do
    case $nx_line in
      'racer '*) nx_racers="$nx_racers ${{nx_line#* }}" ;;
      {WATCHING}) echo {WATCHING} ;;
      detached) : "${{nx_verdict:=again}}" ;;
      *) [ -n "$nx_verdict" ] || {{ nx_verdict=$nx_line; printf '%s\\n' "$nx_line"; }} ;;
    esac
    [ -z "$nx_verdict" ] || {{ kill $nx_racers 2>/dev/null; nx_racers=; }}
  done
  [ "$nx_verdict" != again ]
}}"""

# A pane that nx did not start would take its status with it.
_EXIT = """nx_enter; nx_statuses=
for nx_pane in $nx_panes; do nx_tmux set-option -p -t "$nx_pane" remain-on-exit on; done
for nx_pane in $nx_panes; do
  nx_hold >/dev/null && nx_await_end || { echo vanished; exit; }
  nx_statuses="$nx_statuses $nx_status"
  nx_await_death
done
echo exited $nx_statuses"""


def wait(server: Server, name: str, condition: Condition) -> Plan[Waited]:
    lines = [f"{find(name)} || return", ending.FUNCTIONS, DEFINE_AWK, _RACE, "unset TMUX"]
    if condition.pattern:
        lines.append(define_grep(condition.pattern))
        racer = _match(condition.typed)
    elif condition.quiet:
        racer = _silence(condition.quiet)
    else:
        lines += [panes_of(name, "'#{pane_id}'") + " || return", "nx_panes=$nx_answer"]
        racer = _EXIT
    timer = f"(nx_enter; nx_block sleep {condition.timeout:f}; echo timeout) &" * bool(condition.timeout)
    lines.append(f"until {{\n{timer}\n({racer}\n)\n}} 4>&1 2>/dev/null | nx_judge; do sleep 0.1; done")

    def parse(reply: Reply) -> Waited:
        return _verdict(server.checked(check_pattern(reply)).strip("\n").rpartition("\n")[2], condition)

    return Plan("\n".join(lines), parse, server.setup, seconds=condition.timeout or LONGEST_WAIT)


def _attached(first: str = "", last: str = "") -> str:
    """A control client's stream, until the pane has died. `first` and `last` are commands for that client."""
    attached = token()
    return f"""{{
  nx_enter; nx_hold >/dev/null
  nx_block "$nx_tmux" -L "$nx_socket" wait-for {attached}
  echo {WATCHING} >&4
  nx_await_end && sleep 0.05 && nx_await_death {last and f'&& echo "{last}" && nx_block sleep 0.2'}
}} | nx_tmux -C attach-session -E -t "$nx_session" \\; {first} wait-for -S {attached}"""


# Why a stream has ended without a verdict. Somebody's `attach -d` detaches our client too, and we then begin again.
_AFTERWARDS = """nx_tmux has-session -t "$nx_pane" \\; display-message -p -t "$nx_pane" \\
  '#{?pane_dead,ended,detached}' || echo vanished"""


def _match(typed: str | None) -> str:
    capture = "capture-pane -p -J -t $nx_pane -S"
    stream = _attached() if typed is not None else _attached(f"{capture} - \\;", f"{capture} -")
    # A terminal that reads lines and has its echo off, as for a password, shows no echo.
    silent = """stty -a <"$(nx_tmux display-message -p -t "$nx_pane" '#{pane_tty}')" | tr '\\n' ' ' |
  grep -Eq ' icanon .* -echo ' && NX_TYPED=
case $(nx_tmux display-message -p -t "$nx_pane" '#{pane_current_command}') in
  zsh | fish) export NX_REPAINTS=1 ;;
esac"""
    echo = f"export NX_TYPED={quote(typed[:50_000])}\n{silent}\n" if typed else ""
    return f"""{echo}{stream} | nx_awk -v pane="$nx_pane" {quote(matching.LINES)} | {{
  if nx_line=$(nx_grep -m 1); then printf 'matched %s\\n' "$nx_line"; else {_AFTERWARDS}; fi
}}"""


def _silence(seconds: float) -> str:
    """Any output, or the end of the stream, kills the timer. The pause keeps a busy pane cheap to watch."""
    return f"""{_attached()} | nx_awk -v pane="$nx_pane" {quote(matching.ACTIVITY)} | {{
  nx_enter; exec 5<&0
  while :; do
    sleep {seconds:f} 5<&- & nx_child=$!
    (nx_seen=$(dd bs=65536 count=1 <&5); [ -n "$nx_seen" ] || {{ {_AFTERWARDS}; }}; kill $nx_child) &
    wait $nx_child && {{ echo quiet; exit; }}
    sleep 0.03
  done
  [ "$nx_verdict" != again ]
}}"""


def _verdict(line: str, condition: Condition) -> Waited:
    event, _, detail = line.partition(" ")
    if event == "exited":
        code = worst_exit_code([exit_code(ending.status_row(status)) for status in detail.split()])
        if code is None:
            raise NexusError("It has exited, but tmux does not know its status")
        return Waited(event, exit_code=code)
    if event == "matched":
        return Waited(event, line=detail)
    if event == "quiet" or (event == "ended" and condition.quiet):
        return Waited("quiet")
    if event == "timeout":
        raise TimedOut(f"Timed out after {condition.timeout:g} s")
    if event == "vanished":
        raise NotFound("The session vanished")
    raise NexusError("Its command ended, and no line matched" if event == "ended" else f"The wait broke off: {line}")
