"""The processes under a node's panes."""

from __future__ import annotations

import re
from dataclasses import dataclass

# On Linux this walks only the trees asked for, and gives each argv exactly. `ps` reads every process of the machine.
# NUL cannot pass through awk, so 0x1e stands for it, and a real 0x1e becomes a byte that is not text.
DEFINE_TREES = r"""nx_trees() {
  [ -r /proc/$$/task/$$/children ] || { ps -A -ww -o pid= -o ppid= -o args= | sed 's/^/ps /'; return; }
  nx_files=
  while [ $# -gt 0 ]; do
    nx_parent=$1; shift; nx_children=
    { read -r nx_children <"/proc/$nx_parent/task/$nx_parent/children"; } 2>/dev/null
    echo "children $nx_parent $nx_children"
    nx_files="$nx_files /proc/$nx_parent/cmdline"
    [ -z "$nx_children" ] || set -- "$@" $nx_children
  done
  LC_ALL=C grep -a '' /dev/null $nx_files 2>/dev/null | LC_ALL=C tr '\000\036' '\036\377'
}"""


@dataclass(frozen=True)
class Process:
    pid: int
    line: str  # the arguments, joined by spaces
    argv: tuple[str, ...] | None  # None where it cannot be read exactly


class Trees:
    """The output of `nx_trees PID…`."""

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
