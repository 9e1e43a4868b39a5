"""The processes under a node's panes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

_SHELL = re.compile(r"-?(.*/)?((ba|da|z|m?k|fi|t?c|a)?sh|nu|xonsh|elvish|pwsh)")


@dataclass(frozen=True)
class Process:
    pid: int
    line: str  # the arguments, joined by spaces
    argv: tuple[str, ...] | None  # None where it cannot be read exactly


class Trees:
    """The output of `nx_print_trees`."""

    def __init__(self, output: str) -> None:
        self._children: dict[int, list[int]] = {}
        self._processes: dict[int, Process] = {}
        arguments: dict[int, list[str]] = {}
        for line in output.split("\n"):
            if found := re.match(r"/proc/(\d+)/cmdline:", line):
                arguments.setdefault(int(found[1]), []).append(line[found.end() :])
            elif line.startswith("children "):
                parent, *children = map(int, line.split()[1:])
                self._children[parent] = children
            elif found := re.match(r"ps +(\d+) +(\d+) (.*)", line):
                self._children.setdefault(int(found[2]), []).append(int(found[1]))
                self._processes[int(found[1])] = Process(int(found[1]), found[3].strip(), None)
        for pid, lines in arguments.items():
            argv = tuple("\n".join(lines).removesuffix("\x1e").split("\x1e"))
            line = " ".join(argv)
            self._processes[pid] = Process(pid, line, None if "\ufffd" in line else argv)

    def under(self, root: int) -> list[Process]:
        """The process and its descendants, parents first."""
        pids = [root]
        for pid in pids:
            pids += self._children.get(pid, ())
        return [self._processes[pid] for pid in pids if pid in self._processes]


def is_shell(argv: Sequence[str]) -> bool:
    """Whether it is a shell that waits for commands."""
    return bool(argv and _SHELL.fullmatch(argv[0])) and set(argv[1:]) <= {"-l", "-i", "--login"}
