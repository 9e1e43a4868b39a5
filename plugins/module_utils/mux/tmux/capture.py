"""Reading what a pane shows."""

from __future__ import annotations

import re

from ...errors import NotFound
from ...follow.source import Scrollback
from ...jobs.state import Pane
from ...model import RESTART_NOTICE, Capture
from ...processes import is_shell
from ...shell import Plan, call, token
from .panes.options import DEATH_NOTICE
from .server import SERVER, Server, find_pane

_GEOMETRY = "#{history_size} #{history_limit} #{pane_dead} #{alternate_on} #{cursor_y} #{pane_width} #{pane_height}"
_BLANK = re.compile(r"(\s|\x1b\[[\d;:]*m)*")


def capture(server: Server, name: str, rows: int, color: bool) -> Plan[Capture]:
    lookup, pane = find_pane(name)
    script = lookup + call(
        "nx_capture", pane, "#{history_size} #{history_limit} #{pane_dead}", f"{_flags(color)} -S -{rows or ''}"
    )

    def parse(output: str) -> Capture:
        heading, _, screen = output.partition("\n")
        history, limit, dead = map(int, heading.split())
        return Capture(output_lines(screen, dead == 1), not rows or rows >= history, _is_trimmed(history, limit))

    return server.plan(script, parse, seconds=0 if 0 < rows < 2000 else 120)


def visible(server: Server, name: str, color: bool) -> Plan[list[str]]:
    lookup, pane = find_pane(name)
    script = lookup + call("nx_capture", pane, "screen", _flags(color))
    return server.plan(script, lambda output: output_lines(output.partition("\n")[2], dead=False))


def scrollback(server: Server, seen_on: str, pane: str, rows: int | None, color: bool) -> Plan[Scrollback]:
    mark, first_row = token(), "" if rows is None else rows
    script = call("nx_capture_both_screens", pane, f"{SERVER} {_GEOMETRY}", _flags(color), first_row, mark)

    def parse(output: str) -> Scrollback:
        heading, _, rest = output.partition("\n")
        found_on, *numbers = heading.split()
        if found_on != seen_on:  # another server has given the pane's id out again
            raise NotFound("Session not found")
        history, limit, dead, full_screen, cursor_row, width, height = map(int, numbers)
        screen, _, covered = rest.partition(f"\n{mark}\n")
        lines, painted = [row.rstrip(" ") for row in screen.split("\n")], []
        if full_screen and not dead:
            lines, painted = [*lines[:-height], *(row.rstrip(" ") for row in covered.split("\n"))], lines[-height:]
        finished = len(_run_lines(lines, bool(dead))) if dead or full_screen else len(lines) - (height - cursor_row)
        first_row = 0 if rows is None else max(0, history - rows)
        return Scrollback(lines, max(0, finished), painted, first_row, history, _is_trimmed(history, limit), width)

    return server.plan(script, parse, seconds=0 if rows is not None and rows < 2000 else 60)


def echoes(server: Server, pane: Pane) -> Plan[int | None]:
    command_line = pane.launch.command_line if pane.launch else pane.details["start_command"]
    is_a_shell = not command_line or is_shell(command_line.split())

    def parse(modes: str) -> int | None:
        if is_a_shell and is_shell([pane.details["pane_current_command"]]):
            return None
        # A terminal that reads lines and has its echo off, as for a password, shows none.
        return 0 if {"icanon", "-echo"} <= set(modes.split()) else 1

    return server.plan(call("nx_print_modes", pane.id), parse)


def _flags(color: bool) -> str:
    return "-e" if color else ""


def _is_trimmed(history: int, limit: int) -> bool:
    """tmux drops a tenth of a full history at a time."""
    return history >= limit * 0.9 - 1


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
