"""Typing into a pane."""

from __future__ import annotations

from collections.abc import Sequence

from ...errors import NexusError
from ...shell import Plan, ShellWord, call, quote, token
from ...typed_input import check_paste, needs_paste
from .quoting import word
from .server import Server, find_pane

CANONICAL_LINE = 4095  # bytes of a line that a terminal keeps for a program that has no line editor
_PANE = "\0"  # stands for the pane, which only the node's shell may know
_REFUSALS = {
    "dead": "The session has exited",
    "off": "Its pane has input turned off (select-pane -d)",
    "canonical": f"Its program takes {CANONICAL_LINE:,} bytes of a line at most",
}


def send(server: Server, name: str, text: str, keys: Sequence[str], as_paste: bool = False) -> Plan[None]:
    """The text, and then the keys."""
    lookup, pane = find_pane(name)
    seconds = 6 + len(text) / 50_000 if len(text) > 1000 else 0
    return server.plan(lookup + type_into(pane, text, keys, as_paste), _delivered, changes=True, seconds=seconds)


def type_into(pane: ShellWord, text: str, keys: Sequence[str], as_paste: bool = False) -> str:
    """The call that does it. It prints a word if the pane refuses."""
    buffer, typing, refusing = token(), [], [f"display-message -p -t {_PANE} '#{{?pane_dead,dead,off}}'"]
    if text:
        flags = "-d -r"
        if as_paste or needs_paste(text):
            check_paste(text)
            flags += " -p"
        typing.append(f"paste-buffer {flags} -b {buffer} -t {_PANE}")
        refusing.append(f"delete-buffer -b {buffer}")
    if keys:
        typing += _to_this_pane_alone(f"send-keys -t {_PANE} -- {' '.join(map(word, keys))}")
    deaf = "#{||:#{pane_dead},#{pane_input_off}}"
    commands = [
        *("has-session", "-t", _PANE, ";"),
        # Keys for a pane in copy mode would go to that mode.
        *("if-shell", "-F", "-t", _PANE, "#{pane_in_mode}", f"copy-mode -q -t {_PANE}", ";"),
        # A paste into a dead pane crashes the server, so tmux itself decides.
        *("if-shell", "-F", "-t", _PANE, deaf, " ; ".join(refusing), " ; ".join(typing)),
    ]
    words = [ShellWord(pane.join(map(quote, each.split(_PANE)))) for each in commands]
    if any(len(line) > CANONICAL_LINE for line in text.encode().splitlines()):
        return call("nx_with_line_editor", pane, "nx_call_with_buffer", buffer, text, *words)
    return call("nx_call_with_buffer", buffer, text, *words)


def _to_this_pane_alone(pressing: str) -> list[str]:
    """With synchronize-panes, keys go to every pane. The option is the window's, or since 3.2 also the pane's."""
    when, option = f"if-shell -F -t {_PANE}", f"set-option -p -t {_PANE}"
    return [
        f"{when} '#{{pane_synchronized}}' '{option} @nx_synchronized 1 ; {option} synchronize-panes off'",
        pressing,
        f"{when} '#{{@nx_synchronized}}' '{option} -u synchronize-panes'",
        f"{when} '#{{?pane_synchronized,,#{{@nx_synchronized}}}}' '{option} synchronize-panes on'",
        f"{option} -qu @nx_synchronized",
    ]


def _delivered(output: str) -> None:
    if refusal := _REFUSALS.get(output.strip()):
        raise NexusError(f"{refusal}, so nothing was sent")
