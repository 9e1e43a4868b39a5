"""Typing into a pane."""

from __future__ import annotations

from collections.abc import Sequence

from ...errors import NexusError
from ...shell import Plan, ShellWord, call, quote, token
from ...typed_input import BSD_LINE, LINUX_LINE, check_paste, needs_paste
from .quoting import word
from .server import Server, find_pane

# tmux 3.7 brought this format, and a paste that turns ESC into ^[ unless it gets -S, which older ones refuse.
_PASTES_VISIBLY = "#{!=:#{pane_floating_flag},}"
_PANE = "\0"  # stands for the pane, which only the node's shell may know
_REFUSALS = {
    "claimed": "Somebody else is giving it a prompt",
    "dead": "The session has exited",
    "off": "Its pane has input turned off (select-pane -d)",
    **{f"canonical {most}": f"Its program takes {most:,} bytes of a line at most" for most in (LINUX_LINE, BSD_LINE)},
}


def send(server: Server, name: str, text: str, keys: Sequence[str]) -> Plan[None]:
    """The text, and then the keys."""
    lookup, pane = find_pane(name)
    return server.plan(lookup + type_into(pane, text, keys), _delivered, changes=True, seconds=_seconds(text))


def send_if_shown(server: Server, name: str, shown: Sequence[str], text: str, keys: Sequence[str]) -> Plan[bool]:
    def parse(output: str) -> bool:
        _delivered(output)
        return output.strip() != "changed"

    lookup, pane = find_pane(name)
    guard = call("nx_if_shown", pane, "\n".join(shown), "release" if keys else "claim" if shown else "")
    script = f"{lookup}{guard} {type_into(pane, text, keys, as_paste=True)}"
    return server.plan(script, parse, changes=True, seconds=_seconds(text))


def _seconds(text: str) -> float:
    return 6 + len(text) / 50_000 if len(text) > 1000 else 0


def type_into(pane: ShellWord, text: str, keys: Sequence[str], as_paste: bool = False) -> str:
    """The call that does it. It prints a word if the pane refuses."""
    buffer, typing, refusing = token(), [], [f"display-message -p -t {_PANE} '#{{?pane_dead,dead,off}}'"]
    if text:
        flags = "-d -r"
        if as_paste or needs_paste(text):
            check_paste(text)
            flags += " -p"
        pasting = f"paste-buffer {flags} -b {buffer} -t {_PANE}"
        typing.append(f"if-shell -F -t {_PANE} '{_PASTES_VISIBLY}' '{pasting} -S' '{pasting}'")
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
    longest = max(map(len, text.encode().splitlines()), default=0)
    if longest > BSD_LINE:
        limits = (longest, LINUX_LINE, BSD_LINE)
        return call("nx_if_line_fits", pane, *limits, "nx_call_with_buffer", buffer, text, *words)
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
