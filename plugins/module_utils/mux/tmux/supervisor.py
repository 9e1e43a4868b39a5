"""The pane's own process, when nx starts a command: a small shell that outlives the command by a moment.

On Linux tmux closes a pane as soon as its process ends, and drops what it has not read yet: the last thousands of
lines of a quick job, or its traceback. So the supervisor closes the terminal instead, and leaves only when tmux has
read to the end and hung up. Whoever holds the terminal open delays that, which lets a follower catch up.
"""

from __future__ import annotations

from ...shell import quote

MARK = ": nx-supervisor"
ENDED = "nx-ended"  # the wait-for channel that is signalled whenever a command may have ended
LINGER_SECONDS = 5

# A shell of its own, since only exec closes the copy of the terminal that job control keeps.
_LINGER = f"""{MARK}; trap 'kill $! 2>/dev/null; exit $1' HUP
exec </dev/null >/dev/null 2>&1
sleep {LINGER_SECONDS} & wait
exit $1"""

# `nx run` must see the first line, so the command waits for its follower: up to about 10 s.
_AWAIT_FOLLOWER = """tries=400
while [ "$(server display-message -p -t "$TMUX_PANE" '#{session_attached}')" = 0 ] && [ $((tries -= 1)) -gt 0 ]; do
  sleep 0.02
done"""

# After SIGTERM a wrapping shell dies at once, while its program may still be saving its state.
_FINISH = f"""finish() {{
  trap - EXIT
  while [ $status = 143 ] && ps -o stat= -o pgid= -s $$ | grep -q "^[^Z]* $job\\$"; do sleep 0.1; done
  kill -HUP -$job
  server set-option -p -t "$TMUX_PANE" @nx_status $status \\; wait-for -S {ENDED}
  [ -t 0 ] || exit $status
  exec /bin/sh -c {quote(_LINGER)} sh $status
}}"""

# Job control puts the command in the foreground, where tmux looks for a pane's command and directory. It stops
# itself first, so that it cannot end before `fg`, and like tmux we resume a command that is stopped later.
# The rest is for bash: it breaks out of a loop when a job stops, exits when one dies of Ctrl-C, and needs stderr
# to be the terminal. Read-only, that silences the shell's own notices.
_SUPERVISE = f"""[ -e /proc/$$/stat ] || exec /bin/sh -c "$1"
{_FINISH}
resume() {{ status=130; fg >/dev/null; status=$?; if [ $status -gt 128 ] && kill -0 $job; then resume; fi; }}
exec 2</dev/tty
set -m
/bin/sh -c "kill -STOP \\$\\$; $1" 2>&1 &
job=$!
trap : INT QUIT
trap finish EXIT
resume
finish"""


def supervised(script: str, await_follower: bool) -> list[str]:
    """The argv that runs a `sh` script as a pane's command."""
    server = 'server() { /proc/$PPID/exe "$@" || tmux "$@"; } 2>/dev/null'
    return ["/bin/sh", "-c", "\n".join([MARK, server, *[_AWAIT_FOLLOWER] * await_follower, _SUPERVISE]), "sh", script]
