"""Typing into a pane. `nx_type` in sh/send.sh has the tmux commands."""

from __future__ import annotations

from collections.abc import Sequence

from ...errors import NexusError
from ...shell import Plan, token
from ...typed_input import check_paste, needs_paste
from .quoting import word
from .server import Server, on_pane

CANONICAL_LINE = 4095  # bytes of a line that a terminal keeps for a program that has no line editor
_REFUSALS = {
    "dead": "The session has exited",
    "off": "Its pane has input turned off (select-pane -d)",
    "canonical": f"Its program takes {CANONICAL_LINE:,} bytes of a line at most",
}


def send(server: Server, name: str, text: str, keys: Sequence[str], as_paste: bool = False) -> Plan[None]:
    """The text, and then the keys."""
    script = on_pane(name, typing_function(text), *typing_arguments(text, keys, as_paste))
    return server.plan(script, _delivered, changes=True, seconds=6 + len(text) / 50_000 if len(text) > 1000 else 0)


def typing_function(text: str) -> str:
    too_long = any(len(line) > CANONICAL_LINE for line in text.encode().splitlines())
    return "nx_type_long_line" if too_long else "nx_type"


def typing_arguments(text: str, keys: Sequence[str], as_paste: bool = False) -> tuple[object, ...]:
    """Those of `nx_type`, after the pane."""
    bracketed = as_paste or needs_paste(text)
    return token(), check_paste(text) if bracketed else text, bracketed, " ".join(map(word, keys))


def _delivered(output: str) -> None:
    if refusal := _REFUSALS.get(output.strip()):
        raise NexusError(f"{refusal}, so nothing was sent")
