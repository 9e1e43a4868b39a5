"""What each pane has last printed, and whether that is a question at which it waits."""

from __future__ import annotations

import re

from ....jobs.state import Pane, ServerState
from ....model import WAITING_SECONDS, Activity
from ....node import Node
from ....processes import is_shell
from ....shell import call, token
from ..capture import output_lines
from ..formats import variables
from ..server import Server

LONGEST_LINE = 500
FIELDS = variables("cursor_x", "cursor_y", "@nx_started", "@nx_ended")
# A dead pane has its cursor on tmux's notice, at the bottom.
_ROWS = "#{?pane_dead,-S -3,-S #{e|-:#{cursor_y},4} -E #{cursor_y}}"
_ASKS = re.compile(r"\?$|\by(es)?/no?\b|\b(press|hit) ", re.IGNORECASE)
_LABEL = re.compile(r"[:\]>]$|^\(i?pdb\)$", re.IGNORECASE)  # a shell's prompt may end so too
_IS_ADVICE = re.compile(r"(ctrl|control).c\b|\^c\b", re.IGNORECASE)


def capturing(mark: str) -> list[str]:
    """More of the call that lists the panes, since another would add a third to `list`. tmux 3.2 has brought `-C`."""
    each = f"display-message -p '{mark} #{{s/%//:pane_id}}' ; capture-pane -p -J {_ROWS} -t #{{pane_id}} ; "
    looping = f'run-shell -C "#{{S:#{{W:#{{P:{each}}}}}}}"'
    is_new = "#{?#{m/r:^3[.][01][a-z]*$,#{version}},0,1}"
    return [";", "display-message", "-p", f"{mark} now\n%s", ";", "if-shell", "-F", is_new, looping]


def screens_in(output: str, mark: str) -> dict[str, str]:
    sections = (section.partition("\n") for section in f"\n{output}".split(f"\n{mark} ")[1:])
    return {f"%{pane}": text for pane, _, text in sections}


def of_panes(node: Node, server: Server, state: ServerState) -> dict[str, Activity]:
    """By id. It asks again only for what the state lacks, and of a pane that may wait."""
    screens, mark = state.screens, token()
    if lacking := [each for each, pane in state.panes_by_id.items() if not _is_enough(pane, screens.get(each))]:
        script = call("nx_capture_with_time", mark, " ".join(lacking))
        screens = {**screens, **node.run(server.plan(script, lambda said: screens_in(said, mark), seconds=10))}
    now = int(screens["%now"].split()[0]) if state.panes else 0
    lines = {pane.id: _last_line(pane, screens.get(pane.id, "")) for pane in state.panes}
    silences = {pane.id: max(0, now - int(pane.details["window_activity"])) for pane in state.panes}
    suspects = [
        word
        for pane in state.panes_by_id.values()
        if not pane.dead and silences[pane.id] >= WAITING_SECONDS and _may_ask(pane, lines[pane.id])
        for word in (pane.pid, pane.details["cursor_x"] != "0", lines[pane.id][-LONGEST_LINE:])
    ]
    waiting = node.run(server.plan(call("nx_print_waiting", *suspects), str.split, seconds=5)) if suspects else []
    return {
        pane.id: Activity(
            lines[pane.id][:LONGEST_LINE],
            silences[pane.id],
            _run_seconds(pane, now),
            not pane.dead and str(pane.pid) in waiting,
        )
        for pane in state.panes
    }


def _is_enough(pane: Pane, screen: str | None) -> bool:
    return screen is not None and bool(screen.strip() or pane.dead or int(pane.details["cursor_y"]) <= 4)


def _may_ask(pane: Pane, line: str) -> bool:
    is_at_prompt = not (pane.launch and pane.launch.command_line) and is_shell([pane.details["pane_current_command"]])
    end = line[-LONGEST_LINE:]
    return bool(_ASKS.search(end) or (_LABEL.search(end) and not is_at_prompt)) and not _IS_ADVICE.search(end)


def _last_line(pane: Pane, screen: str) -> str:
    lines = output_lines(screen, pane.dead)
    return lines[-1].strip() if lines else ""


def _run_seconds(pane: Pane, now: int) -> int:
    row = pane.details
    began = int(row["@nx_started"] if row["@nx_started"].isdecimal() else row["session_created"])
    ended = int(row["@nx_ended"] if row["@nx_ended"].isdecimal() else row["window_activity"])
    return max(0, (ended if pane.dead else now) - began)
