"""Waiting for sessions within a task."""

from __future__ import annotations

import time
from collections.abc import Sequence

from ..errors import NexusError, TimedOut, Unreachable
from ..follow.patterns import check_pattern
from ..follow.waiting import Waiting
from ..model import EXITED, PATIENCE_SECONDS, Condition, Target, Waited
from ..mux.base import BySession, Multiplexer
from ..node import Node
from .outcome import Outcome, for_each_multiplexer


def wait(node: Node, targets: Sequence[Target], condition: Condition, check: bool) -> Outcome[Waited | None]:
    """In check mode it only looks the sessions up."""
    if condition.pattern:
        check_pattern(condition.pattern)
    deadline = time.monotonic() + condition.timeout

    def serve(mux: Multiplexer, names: list[str]) -> BySession[Waited | None]:
        source = mux.source("wait for a session")
        if check:
            return {**dict.fromkeys(names), **node.run(source.state()).select_each(names)[1]}
        waiting = Waiting(source, names, condition)
        waiting.begin(node)
        verdicts: dict[str, Waited | NexusError] = {}
        heard = time.monotonic()
        while True:
            try:
                verdicts.update(waiting.step(node, max(0, deadline - time.monotonic())))
                heard = time.monotonic()
            except Unreachable:
                if time.monotonic() > min(deadline, heard + PATIENCE_SECONDS):
                    raise
                time.sleep(1)
            if waiting.is_over or time.monotonic() > deadline:
                return {
                    name: verdicts.get(name, TimedOut(f"Timed out after {condition.timeout:g} s")) for name in names
                }

    return for_each_multiplexer(node, targets, serve)


def failed_commands(node: Node, outcome: Outcome[Waited | None]) -> dict[Target, NexusError]:
    """A line or a silence may have come from a command that has ended since."""
    codes = {target: end.exit_code for target, end in outcome.done.items() if end and end.event == EXITED}

    def exit_codes(mux: Multiplexer, names: list[str]) -> dict[str, int | None]:
        return {each.name: each.exit_code for each in node.run(mux.list_sessions()) if each.status == EXITED}

    others = [target for target in outcome.done if target not in codes]
    codes.update(
        {key: code for key, code in for_each_multiplexer(node, others, exit_codes).done.items() if key in others}
    )
    return {
        target: NexusError(f"The command has exited with {'an unknown status' if code is None else f'status {code}'}")
        for target, code in codes.items()
        if code != 0
    }
