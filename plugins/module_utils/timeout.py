"""A time limit for one script, so that a multiplexer that hangs costs only its own answer."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TypeVar

from .errors import Stalled
from .shell import UNKNOWN_OUTCOME, Plan, Reply, call, function

T = TypeVar("T")

SECONDS = 4
OUT_OF_TIME = 124


def with_timeout(plan: Plan[T], source: str) -> Plan[T]:
    """The same plan, which fails by itself when its time is over and leaves no process behind."""
    if plan.has_timeout:
        return plan
    seconds = math.ceil(max(SECONDS, plan.seconds))
    script = f"{function('nx_limited', plan.setup, plan.script)}\n{call('nx_within', seconds, 'nx_limited')}"

    def parse(reply: Reply) -> T:
        if reply.status == OUT_OF_TIME:
            raise out_of_time(source, seconds, plan.changes)
        return plan.parse(reply)

    return replace(plan, script=script, parse=parse, setup="", seconds=seconds + 1, has_timeout=True)


def out_of_time(source: str, seconds: int, changes: bool = False) -> Stalled:
    late = f"{source} gave no answer in {seconds} s"
    return Stalled(f"{late}; {UNKNOWN_OUTCOME}" if changes else late)
