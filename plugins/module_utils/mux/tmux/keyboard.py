"""Typing into a pane."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...errors import Invalid, NexusError
from ...shell import Plan, quote, token
from .server import Server, find
from .text import word

CANONICAL_LINE = 4095  # bytes of a line that a terminal keeps for a program that has no line editor
_PASTE_END = "\x1b[201~"

# Keys for a pane in copy mode would go to that mode.
_LEAVE_MODE = """if-shell -F -t "$nx_pane" '#{pane_in_mode}' "copy-mode -q -t $nx_pane" """
_DEAF = "#{||:#{pane_dead},#{pane_input_off}}"
_SAY_WHY = "display-message -p -t $nx_pane '#{?pane_dead,dead,off}'"
# With synchronize-panes, keys go to every pane of the window. The option is the window's, or since 3.2 also the pane's.
_ALONE = (
    "if-shell -F -t $nx_pane '#{pane_synchronized}' "
    "'set-option -p -t $nx_pane @nx_synchronized 1 ; set-option -p -t $nx_pane synchronize-panes off'"
)
_TOGETHER_AGAIN = (
    "if-shell -F -t $nx_pane '#{@nx_synchronized}' 'set-option -pu -t $nx_pane synchronize-panes' ; "
    "if-shell -F -t $nx_pane '#{?pane_synchronized,,#{@nx_synchronized}}' "
    "'set-option -p -t $nx_pane synchronize-panes on' ; "
    "set-option -pqu -t $nx_pane @nx_synchronized"
)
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
    pressing = _in_shell(" ".join(map(word, keys)))
    return f"nx_tmux has-session -t $nx_pane \\; {_if_it_listens(_to_this_pane(pressing))}"


def type_text(text: str, enter: bool, as_paste: bool = False) -> str:
    """Shell that types into $nx_pane. Give its output to `delivered`."""
    if not text:
        return press(["Enter"] * enter)
    # A program that knows pastes must not run each line, or complete at each tab. Plain words are simply typed.
    bracketed = as_paste or "\n" in text or "\t" in text
    if bracketed and _PASTE_END in text:
        raise Invalid("The text holds the terminal's end-of-paste sequence, so the rest of it would be taken as keys.")
    buffer = token()
    paste = f"paste-buffer -d -r {'-p ' * bracketed}-b {buffer} -t $nx_pane" + f" ; {_to_this_pane('Enter')}" * enter
    script = (
        f"printf %s {quote(text)} | nx_tmux has-session -t $nx_pane \\; load-buffer -b {buffer} - \\; "
        f"{_if_it_listens(paste, f'delete-buffer -b {buffer} ; ')} "
        f"|| {{ nx_tmux delete-buffer -b {buffer} 2>/dev/null; return 1; }}"
    )
    too_long = any(len(line) > CANONICAL_LINE for line in text.encode().splitlines())
    return f"{_AWAIT_LINE_EDITOR}\n{script}" if too_long else script


def _if_it_listens(commands: str, before_refusing: str = "") -> str:
    """A paste into a dead pane crashes the server, so tmux itself decides."""
    return f"""{_LEAVE_MODE} \\; if-shell -F -t "$nx_pane" '{_DEAF}' "{before_refusing}{_SAY_WHY}" "{commands}" """


def _to_this_pane(keys: str) -> str:
    return f"{_ALONE} ; send-keys -t $nx_pane -- {keys} ; {_TOGETHER_AGAIN}"


def _in_shell(text: str) -> str:
    """For use between the shell's double quotes."""
    return re.sub(r'[\\"$`]', r"\\\g<0>", text)


def delivered(output: str) -> None:
    if output.strip() == "dead":
        raise NexusError("The session has exited, so nothing was sent")
    if output.strip() == "off":
        raise NexusError("Its pane has input turned off (select-pane -d), so nothing was sent")
    if output.strip() == "canonical":
        raise NexusError(f"Its program takes {CANONICAL_LINE:,} bytes of a line at most, so nothing was sent")
