"""Typing into new panes, each as soon as its shell is ready."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...blueprint import Line, PanePlan
from ...shell import token
from .keyboard import type_text
from .programs import CONTROL
from .text import word

PATIENCE_SECONDS = 15
# Typed ahead of a busy shell, a longer line is cut: at 1,024 bytes on macOS and 4,095 on Linux.
LONGEST_LINE = 1000

# A shell is ready when it has printed a prompt and, if it has a line editor, turned that on. One that never seems so
# gets its lines all the same, typed ahead.
_AWAIT_AND_TYPE = """nx_typed=' '; nx_deadline=$(($(date +%s) + {patience})); nx_pause=0.01
while :; do
  nx_waiting=; nx_late=; [ "$(date +%s)" -lt $nx_deadline ] || nx_late=1
  for nx_row in $(nx_tmux list-panes -a -F '{row}' 2>/dev/null); do
    IFS=,; set -- $nx_row; unset IFS
    case $nx_typed in *" $1 "*) continue ;; esac
    if [ -z "$nx_late" ] && [ "$5" = 0 ]; then
      [ "$4" != 0 ] && {{ [ "$6" = 1 ] || case $(stty -a <"$3" 2>&1) in *-icanon*) ;; *) false ;; esac; }} ||
        {{ nx_waiting=1; continue; }}
    fi
    nx_typed="$nx_typed$1 "; nx_pane=$2
    nx_said=$("$1" 2>&1) && [ -z "$nx_said" ] || echo "$1 untyped" &
  done
  [ -n "$nx_waiting" ] || break
  sleep $nx_pause; nx_pause=0.05
done
wait"""


class Typist:
    def __init__(self) -> None:
        self._mark = token()
        self._lines: dict[str, Sequence[Line]] = {}
        self._claimed: set[str] = set()

    def enlist(self, target: str, pane: PanePlan) -> tuple[str, list[str]]:
        """A name for the pane, and the tmux commands by which it is found later."""
        name = f"{self._mark}_{len(self._lines)}"
        lines = (*pane.lines, Line(pane.typed, enter=False)) if pane.typed else pane.lines
        if not lines:
            return name, []
        self._lines[name] = lines
        if not pane.lines:
            return name, [f"set-option -p -t {target} @nx_typing {name}"]
        self._claimed.add(name)
        return name, pending(target, name)

    @property
    def seconds(self) -> float:
        pauses = (sum(line.sleep_before + line.sleep_after + 0.25 for line in lines) for lines in self._lines.values())
        return max((PATIENCE_SECONDS + each + len(self._lines) / 10 for each in pauses), default=0)

    @property
    def script(self) -> str:
        """It prints `NAME untyped` for a pane that did not get all its lines."""
        if not self._lines:
            return ""
        # These have no line editor.
        plain = "#{||:#{m:sh,#{pane_current_command}},#{m:dash,#{pane_current_command}}}"
        fields = f"#{{@nx_typing}}#,#{{pane_id}}#,#{{pane_tty}}#,#{{cursor_x}}#,#{{pane_dead}}#,{plain}"
        row = f"#{{?#{{m:{self._mark}_*,#{{@nx_typing}}}},{fields},}}"
        functions = [
            f"{name}() {{\n{_claiming(name) if name in self._claimed else ''}\n{_typing(lines)}\n}}"
            for name, lines in self._lines.items()
        ]
        return "\n".join([*functions, _AWAIT_AND_TYPE.format(patience=PATIENCE_SECONDS, row=row)])


def pending(target: str, name: str) -> list[str]:
    """Mark a pane whose workspace commands are still to be typed."""
    return [f"set-option -p -t {target} @nx_typing {name}", f"set-option -p -t {target} @nx_pending 1"]


def claim(target: str, name: str) -> str:
    """A command that succeeds only once for each time that a pane is pending, so that no two type its commands."""
    return f"set-option -po -t {target} {word(f'@nx_taken_{name}')} 1"


def still_typed(typed: str, screen: str) -> bool:
    """The line that a restore left at the prompt counts until somebody runs or clears it."""
    return bool(typed) and "".join(screen.split()).endswith("".join(typed.split())[-1000:])


def _claiming(name: str) -> str:
    """Once it has begun, it types all the lines."""
    commands = f'{claim("$nx_pane", name)} \\; set-option -pu -t "$nx_pane" @nx_pending'
    return f"trap '' HUP INT TERM\nnx_tmux {commands} 2>/dev/null || return 0"


def typable(pane: PanePlan) -> PanePlan:
    """A command that typing would cut or alter goes into the shell's environment, and a short line runs it."""
    environment, lines = dict(pane.launch.environment), []
    for number, line in enumerate(pane.lines, 1):
        if line.enter and (len(line.text.encode()) > LONGEST_LINE or CONTROL.search(line.text.replace("\n", ""))):
            environment[f"NX_COMMAND_{number}"] = line.text
            line = replace(line, text=f' eval "$NX_COMMAND_{number}"')
        lines.append(line)
    if CONTROL.search(pane.typed):
        pane = replace(pane, typed="", unread=pane.typed)
    return replace(pane, launch=replace(pane.launch, environment=environment), lines=tuple(lines))


def _typing(lines: Sequence[Line]) -> str:
    steps = []
    for line in lines:
        steps += [f"sleep {line.sleep_before:f}"] * bool(line.sleep_before)
        # Each line of a block is typed by itself, since a paste of several waits for the line editor.
        *earlier, last = line.text.removesuffix("\n").split("\n")
        steps += [type_text(text, enter=True) for text in earlier]
        steps += [type_text(last, line.enter)] if last or line.enter else []
        steps += [f"sleep {line.sleep_after:f}"] * bool(line.sleep_after)
    return "\n".join(steps) or ":"
