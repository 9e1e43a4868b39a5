"""The mark that a coding agent's hook leaves on its own pane, as the option @nx_mark."""

from __future__ import annotations

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class HookMark:
    event: str
    time: int
    conversation: str


def hook_command(event: str) -> str:
    """A shell line, with the hook's JSON on stdin. It never fails, since an agent may take that for a refusal."""
    conversation = r"""$(tr '{,' '\n\n' | sed -n 's/^ *"session_id" *: *"\([A-Za-z0-9_-]*\)".*/\1/p' | sed -n 1p)"""
    server_binary = 't=${TMUX%,*}; t=/proc/${t##*,}/exe; [ -x "$t" ] || t=tmux'
    return f'{server_binary}; "$t" set-option -p -t "$TMUX_PANE" @nx_mark "{event} $(date +%s) {conversation}" || true'


def read_mark(option: str) -> HookMark | None:
    found = re.fullmatch(r"(\w+) (\d+) ?([\w-]*)", option)
    return HookMark(found[1], int(found[2]), found[3]) if found else None
