"""Typing into a pane."""

from __future__ import annotations

from collections.abc import Sequence

from ...errors import Invalid, NexusError
from ...shell import Plan, quote, token
from .server import Server, find
from .text import argument

CANONICAL_LINE = 4095  # bytes of a line that a terminal keeps for a program that has no line editor
_PASTE_END = "\x1b[201~"

# Keys for a pane in copy mode would go to that mode.
_LEAVE_MODE = """if-shell -F -t "$nx_pane" '#{pane_in_mode}' "copy-mode -q -t $nx_pane" """
# A shell that is still starting turns its line editor on in a moment.
_AWAIT_LINE_EDITOR = """nx_read display-message -p -t "$nx_pane" '#{?pane_dead,/dev/null,#{pane_tty}}' || return
nx_tries=50
while (stty -a <"$nx_answer") 2>/dev/null | grep -Eq '(^| )icanon'; do
  [ $((nx_tries -= 1)) -gt 0 ] || { echo canonical; return; }
  sleep 0.1
done"""


def send_text(server: Server, name: str, text: str, enter: bool, as_paste: bool = False) -> Plan[None]:
    seconds = 6 + len(text) / 50_000 if len(text) > 1000 else 0
    return server.plan(
        f"{find(name)} || return\n{type_text(text, enter, as_paste)}", delivered, changes=True, seconds=seconds
    )


def send_keys(server: Server, name: str, keys: Sequence[str]) -> Plan[None]:
    return server.plan(f"{find(name)} || return\n{press(keys)}", delivered, changes=True)


def press(keys: Sequence[str]) -> str:
    """Shell that presses keys in $nx_pane. Give its output to `delivered`."""
    return (
        f"""nx_tmux {_LEAVE_MODE} \\; if-shell -F -t "$nx_pane" '#{{pane_dead}}' 'display-message -p dead' \\; """
        f"""send-keys -t "$nx_pane" -- {" ".join(map(argument, keys))}"""
    )


def type_text(text: str, enter: bool, as_paste: bool = False) -> str:
    """Shell that types into $nx_pane. Give its output to `delivered`."""
    if not text:
        return press(["Enter"] * enter)
    # A program that knows pastes must not run each line, or complete at each tab. Plain words are simply typed.
    bracketed = as_paste or "\n" in text or "\t" in text
    if bracketed and _PASTE_END in text:
        raise Invalid("The text holds the terminal's end-of-paste sequence, so the rest of it would be taken as keys.")
    buffer = token()
    paste = f"paste-buffer -d -r {'-p ' * bracketed}-b {buffer} -t $nx_pane" + " ; send-keys -t $nx_pane Enter" * enter
    refuse = f"delete-buffer -b {buffer} ; display-message -p dead"
    # A paste into a dead pane crashes the server, so tmux itself decides.
    script = (
        f"printf %s {quote(text)} | nx_tmux load-buffer -b {buffer} - \\; {_LEAVE_MODE} \\; "
        f"""if-shell -F -t "$nx_pane" '#{{pane_dead}}' '{refuse}' "{paste}" """
        f"|| {{ nx_tmux delete-buffer -b {buffer} 2>/dev/null; return 1; }}"
    )
    too_long = any(len(line) > CANONICAL_LINE for line in text.encode().splitlines())
    return f"{_AWAIT_LINE_EDITOR}\n{script}" if too_long else script


def delivered(output: str) -> None:
    if output.strip() == "dead":
        raise NexusError("The session has exited, so nothing was sent")
    if output.strip() == "canonical":
        raise NexusError(f"Its program takes {CANONICAL_LINE:,} bytes of a line at most, so nothing was sent")
