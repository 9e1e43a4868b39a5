"""Reading the last lines of sessions."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import Invalid
from ..model import Capture, Target
from ..node import Node
from .outcome import Outcome, for_each

MAX_ROWS = 1_000_000


def capture(node: Node, targets: Sequence[Target], lines: int, color: bool) -> Outcome[list[str]]:
    """With `lines` 0, all the scrollback."""
    if lines < 0:
        raise Invalid("The number of lines cannot be negative.")

    def read(wanted: Sequence[Target], rows: int) -> Outcome[Capture]:
        return for_each(node, wanted, lambda mux, name: mux.capture(name, rows if rows < MAX_ROWS else 0, color))

    outcome: Outcome[list[str]] = Outcome()
    rows = 3 * lines
    while targets:
        attempt = read(targets, rows)
        outcome.failed.update(attempt.failed)
        # A long line fills many rows, so the rows that were asked for may hold too few lines.
        targets = [target for target, got in attempt.done.items() if not got.whole and len(got.lines) <= lines]
        outcome.done.update({key: got.lines[-lines:] for key, got in attempt.done.items() if key not in targets})
        rows *= 30
    return outcome
