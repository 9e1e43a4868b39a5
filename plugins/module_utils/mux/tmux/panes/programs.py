"""What a pane runs, where nx did not start it: read from tmux and from the node's processes."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from ....processes import Process, Trees, is_shell
from ....typed_input import CONTROL
from .supervisor import MARK


@dataclass(frozen=True)
class _Standing:
    parent: int
    group: int
    foreground: int  # the group that has its terminal


class Programs:
    """The output of `nx_print_trees`, whole."""

    def __init__(self, output: str) -> None:
        self._trees = Trees(output)
        rows = re.findall(r"^group +(\d+) +(\d+) +(\d+) +(-?\d+)$", output, re.MULTILINE)
        self._standing = {int(pid): _Standing(*map(int, rest)) for pid, *rest in rows}

    def own(self, pane_pid: int) -> Process | None:
        """The pane's process, or under a supervisor the command's."""
        found = [each for each in self._trees.under(pane_pid) if MARK not in each.line[:40]]
        return found[0] if found else None

    def is_at_prompt(self, pane_pid: int) -> bool:
        """Whether the pane is a shell with no job, in the foreground or behind it."""
        own = self.own(pane_pid)
        if not own or own.pid not in self._standing:
            return False
        groups = {self._standing[each.pid].group for each in self._trees.under(own.pid) if each.pid in self._standing}
        return is_shell(own.line.split()) and len(groups) == 1

    def typed(self, pane_pid: int, is_login_shell: bool) -> list[Process]:
        """The job that a shell in the pane has put in the foreground: one process, or those of a pipeline."""
        own, root = self.own(pane_pid), self._standing.get(pane_pid)
        if not own or not root or root.foreground in (own.pid, root.group):
            return []
        processes = {each.pid: each for each in self._trees.under(pane_pid) if each.pid in self._standing}
        group = {pid: self._standing[pid].parent for pid in processes if self._standing[pid].group == root.foreground}
        # A program such as sudo also gives the terminal to its child, but nobody typed that.
        return [
            processes[pid]
            for pid, parent in group.items()
            if parent in processes and parent not in group
            if is_login_shell or is_shell(processes[parent].line.split())
        ]


def exact_argv(process: Process) -> tuple[str, ...] | None:
    """None also for a program that has written a title over its arguments."""
    argv = process.argv
    retitled = argv and (not argv[0] or (" " in argv[0] and "/" not in argv[0].split(" ")[0] and not any(argv[1:])))
    return None if retitled else argv


def as_one_line(argv: Sequence[str]) -> str:
    """To type at a prompt, where a newline or a tab would act."""

    def escaped(word: str) -> str:
        return "".join(
            "".join(f"\\{byte:03o}" for byte in char.encode()) if CONTROL.match(char) or char in "'\\!" else char
            for char in word
        )

    return " ".join(f"$'{escaped(word)}'" if CONTROL.search(word) else shlex.quote(word) for word in argv)


def started_as(printed: str, process: Process | None) -> tuple[str, tuple[str, ...]]:
    """The shell line or the argv behind pane_start_command, which each version quotes differently. Or neither."""
    argv = (exact_argv(process) if process else None) or ()
    if re.fullmatch(r'"([^"\\]|\\["\\$])*"', printed):
        return re.sub(r"\\(.)", r"\1", printed[1:-1]), ()
    if len(argv) == 3 and argv[1] == "-c" and _letters(argv[2]) == _letters(printed):
        return argv[2], ()
    if argv and _letters(" ".join(argv)) == _letters(printed):
        return "", argv
    return (printed, ()) if re.fullmatch(r"\w[\w/.-]*|[/.][\w/.-]+", printed) else ("", ())


def _letters(text: str) -> str:
    return re.sub(r"""\\[nt]|[\s"'\\]""", "", text)
