"""The mark that a coding agent's hook leaves on its own pane, as the option @nx_mark."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ....shell import call
from ....shell_library import with_functions


@dataclass(frozen=True)
class HookMark:
    event: str
    time: int
    conversation: str


def hook_command(event: str) -> str:
    """A shell line, with the hook's JSON on stdin. Whichever shell the agent gives it to, `sh` runs it."""
    return call("/bin/sh", "-c", with_functions(call("nx_mark_pane", event)))


def read_mark(option: str) -> HookMark | None:
    found = re.fullmatch(r"(\w+) (\d+) ?([\w-]*)", option)
    return HookMark(found[1], int(found[2]), found[3]) if found else None
