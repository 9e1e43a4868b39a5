"""Reading what a pane shows."""

from __future__ import annotations

import re

from ...model import RESTART_NOTICE, Capture
from ...shell import Plan
from .pane import DEATH_NOTICE
from .server import Server, find

_BLANK = re.compile(r"(\s|\x1b\[[\d;:]*m)*")


def capture(server: Server, name: str, rows: int, color: bool) -> Plan[Capture]:
    script = (
        f"{find(name)} || return\n"
        "nx_tmux display-message -p -t \"$nx_pane\" '#{history_size} #{pane_dead}' \\; "
        f'capture-pane -p -J {"-e " * color}-S -{rows or ""} -t "$nx_pane"'
    )

    def parse(output: str) -> Capture:
        heading, _, screen = output.partition("\n")
        history, dead = heading.split()
        return Capture(output_lines(screen, dead == "1"), whole=not rows or rows >= int(history))

    return server.plan(script, parse, seconds=0 if 0 < rows < 2000 else 120)


def output_lines(screen: str, dead: bool) -> list[str]:
    """What the program printed: no padding, no blank rows below it, and not tmux's notice of its death."""
    rows = [row.rstrip(" ") for row in screen.split("\n")]
    lines: list[str] = []
    start = 0
    for end in [at for at, row in enumerate(rows) if row == RESTART_NOTICE]:
        lines += _run_lines(rows[start:end], dead=True)
        start = end
    return lines + _run_lines(rows[start:], dead)


def _run_lines(lines: list[str], dead: bool) -> list[str]:
    _drop_blank_rows(lines)
    if dead and lines and DEATH_NOTICE.match(lines[-1]):
        lines.pop()
        _drop_blank_rows(lines)
    return lines


def _drop_blank_rows(lines: list[str]) -> None:
    while lines and _BLANK.fullmatch(lines[-1]):
        lines.pop()
