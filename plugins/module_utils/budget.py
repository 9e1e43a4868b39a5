"""A time budget for one script, so that a multiplexer that hangs costs only its own answer."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TypeVar

from .errors import Stalled
from .shell import Plan, Reply

T = TypeVar("T")

SECONDS = 4
OUT_OF_TIME = 124

# nx_end stops each process before it asks for its children, so that none is born unseen.
# nx_within SECONDS FUNCTION gives the function a private directory, $nx_scratch, which is removed afterwards.
# The output goes to a file: a client can hand a pipe to its frozen server, which keeps it open for ever.
# The function runs in the foreground, since all that a background job starts would ignore Ctrl-C.
DEFINE_WITHIN = f"""nx_end() {{
  kill -STOP "$1" 2>/dev/null || return 0
  if [ -r "/proc/$1/task/$1/children" ]; then nx_children=$(cat "/proc/$1/task/"*/children 2>/dev/null)
  else nx_children=$(ps -A -o pid= -o ppid= | awk -v parent="$1" '$2 == parent {{ print $1 }}'); fi
  for nx_child in $nx_children; do nx_end "$nx_child"; done
  kill -KILL "$1" 2>/dev/null
}}
nx_within() (
  nx_scratch=$(mktemp -d) || exit 1
  exec 2>/dev/null
  trap 'rm -rf "$nx_scratch"' EXIT
  trap 'exit 1' HUP PIPE TERM
  {{ sleep "$1"; : >"$nx_scratch/late"; nx_end "$(cat "$nx_scratch/pid")"; }} >/dev/null &
  nx_watchdog=$!
  (/bin/sh -c 'echo $PPID' >"$nx_scratch/pid"; "$2"; exit) >"$nx_scratch/said" 2>&1
  nx_status=$?
  [ ! -e "$nx_scratch/late" ] || {{ wait "$nx_watchdog"; exit {OUT_OF_TIME}; }}
  nx_end "$nx_watchdog"; wait "$nx_watchdog"
  cat "$nx_scratch/said"
  exit "$nx_status"
)"""


def budgeted(plan: Plan[T], source: str) -> Plan[T]:
    """The same plan, which fails by itself when its time is over and leaves no process behind."""
    if plan.budgeted:
        return plan
    seconds = math.ceil(max(SECONDS, plan.seconds))
    script = f"nx_budgeted() {{\n{plan.setup}\n{plan.script}\n}}\nnx_within {seconds} nx_budgeted"

    def parse(reply: Reply) -> T:
        if reply.status == OUT_OF_TIME:
            raise out_of_time(source, seconds, plan.changes)
        return plan.parse(reply)

    return replace(plan, script=script, parse=parse, setup=DEFINE_WITHIN, seconds=seconds + 1, budgeted=True)


def out_of_time(source: str, seconds: int, changes: bool = False) -> Stalled:
    advice = "; outcome unknown, so look before you repeat it" * changes
    return Stalled(f"{source} gave no answer in {seconds} s{advice}")
