"""Typing into new panes, each as soon as its shell is ready."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ....shell import ShellWord, call, function, token
from ....shell_library import with_functions
from ....typed_input import CONTROL
from ....workspace.spec import Line, PaneSpec
from ..quoting import word
from ..send import type_into

PATIENCE_SECONDS = 15
LATER_SECONDS = 3600  # for somebody to answer what a shell's start-up asks
# Typed ahead of a busy shell, a longer line is cut: at 1,024 bytes on macOS and 4,095 on Linux.
LONGEST_LINE = 1000
_PANE = ShellWord('"$1"')


class Typist:
    def __init__(self) -> None:
        self._mark = token()
        self._lines: dict[str, Sequence[Line]] = {}
        self._claimed: set[str] = set()

    def enlist(self, target: str, pane: PaneSpec) -> tuple[str, list[str]]:
        """A name for the pane, and the tmux commands by which it is found later."""
        name = f"{self._mark}_{len(self._lines)}"
        lines = (*pane.lines, Line(pane.typed, enter=False)) if pane.typed else pane.lines
        if not lines:
            return name, []
        self._lines[name] = lines
        if not pane.lines:
            return name, [f"set-option -p -t {target} @nx_typing {name}"]
        self._claimed.add(name)
        return name, pending(target, name)

    @property
    def seconds(self) -> float:
        pauses = (sum(line.sleep_before + line.sleep_after + 0.25 for line in lines) for lines in self._lines.values())
        return max((PATIENCE_SECONDS + each + len(self._lines) / 10 for each in pauses), default=0)

    @property
    def script(self) -> str:
        """`problem` reads what it prints."""
        if not self._lines:
            return ""
        functions = "\n".join(function(name, *self._steps(name)) for name in self._lines)
        definitions = with_functions(f"{functions}\n: nx_attend_shells")
        return call("nx_type_when_ready", self._mark, PATIENCE_SECONDS, LATER_SECONDS, definitions)

    def problem(self, said: str, among: Collection[str] | None = None) -> str:
        """Why one of those panes has not got its lines."""
        for name, what, line in re.findall(rf"^({self._mark}_\d+) (untyped|unready) ?(.*)$", said, re.MULTILINE):
            if among is None or name in among:
                if what == "untyped":
                    return "a pane did not take its commands: its shell has ended, or has no line editor"
                return f"{not_at_prompt(line)}. Its commands are typed when it gets there, within an hour"
        return ""

    def _steps(self, name: str) -> Iterator[str]:
        if name in self._claimed:
            yield f"{call('nx_claim_typing', _PANE, _claim_option(name))} || return 0"
        for line in self._lines[name]:
            if line.sleep_before:
                yield f"sleep {line.sleep_before:f}"
            # Each line of a block is typed by itself, since a paste of several waits for the line editor.
            *earlier, last = line.text.removesuffix("\n").split("\n")
            for text in earlier:
                yield _typing(text, enter=True)
            if last or line.enter:
                yield _typing(last, line.enter)
            if line.sleep_after:
                yield f"sleep {line.sleep_after:f}"


def not_at_prompt(last_line: str) -> str:
    shown = f", and shows '{last_line.strip()}'" if last_line.strip() else ""
    return f"a shell has not come to its prompt{shown}"


def pending(target: str, name: str) -> list[str]:
    """Mark a pane whose workspace commands are still to be typed."""
    return [f"set-option -p -t {target} @nx_typing {name}", f"set-option -p -t {target} @nx_pending 1"]


def claim(target: str, name: str) -> str:
    """A command that succeeds only once for each time that a pane is pending, so that no two type its commands."""
    return f"set-option -po -t {target} {word(_claim_option(name))} 1"


def still_typed(typed: str, screen: str) -> bool:
    """The line that a restore left at the prompt counts until somebody runs or clears it."""
    return bool(typed) and "".join(screen.split()).endswith("".join(typed.split())[-1000:])


def typable(pane: PaneSpec) -> PaneSpec:
    """A command that typing would cut or alter goes into the shell's environment, and a short line runs it."""
    environment, lines = dict(pane.launch.environment), []
    for number, line in enumerate(pane.lines, 1):
        if line.enter and (len(line.text.encode()) > LONGEST_LINE or CONTROL.search(line.text.replace("\n", ""))):
            environment[f"NX_COMMAND_{number}"] = line.text
            line = replace(line, text=f' eval "$NX_COMMAND_{number}"')
        lines.append(line)
    if CONTROL.search(pane.typed):
        pane = replace(pane, typed="", unread=pane.typed)
    return replace(pane, launch=replace(pane.launch, environment=environment), lines=tuple(lines))


def _claim_option(name: str) -> str:
    return f"@nx_taken_{name}"


def _typing(text: str, enter: bool) -> str:
    return type_into(_PANE, text, ["Enter"] if enter else [])
