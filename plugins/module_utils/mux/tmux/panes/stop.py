"""Ending the processes of panes, for `kill` and `restart`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence

from ....errors import NexusError
from ....jobs.state import Pane, Selection, ServerState
from ....jobs.stop import Stop, survival, survivors
from ....shell import ShellWord, call, function
from ..quoting import word

PRINT_SURVIVORS = call("nx_print_survivors", ShellWord('"$nx_left"'))


def stopping(state: ServerState, panes: Sequence[Pane], selections: Iterable[Selection], verb: str, stop: Stop) -> str:
    """The call that ends what runs in the panes, and what has outlived the pane of a selected record. Empty if nothing
    does. PRINT_SURVIVORS must follow it."""
    live = list({pane.id: pane for pane in panes if not pane.dead}.values())
    strays = [record for each in selections for record in each.records if "command" in record.alive]
    if not (live or strays):
        return ""
    intent = f"{verb} {math.ceil(stop.seconds(len(panes)))}"
    marks = [f"set-option -p -t {word(pane.id)} @nx_stopping {word(intent)}" for pane in live]
    if verb == "restart":
        marks += [line for pane in live for line in _keeping(pane)]
    server_pid = state.server.partition("-")[0]
    roots = [f"{pane.id}:{pane.pid}:of-{server_pid}:{_role(pane)}" for pane in live]
    roots += [f"{each.id}:{each.processes['command'].partition(':')[2]}:program" for each in strays]
    jobs = [*(pane.job for pane in live if pane.job), *(record.id for record in strays)]
    noting = (state.server, "\n".join(marks), state.directory, intent, " ".join(jobs))
    return call("nx_stop_panes", stop.argument, " ".join(roots), *noting)


def uninterrupted(*steps: str) -> str:
    """A script that runs to its end or first failure, even if its caller is among what it ends."""
    chain = " &&\n".join(filter(None, steps))
    return "\n".join([function("nx_steps", chain), call("nx_uninterrupted", "nx_steps")])


def failures(said: str, selections: Mapping[str, Selection]) -> dict[str, NexusError | None]:
    """From the output of PRINT_SURVIVORS."""
    found = survivors(said)

    def failure(selection: Selection) -> NexusError | None:
        owners = [*(pane.id for pane in selection.panes), *(record.id for record in selection.records)]
        return survival([process for owner in owners for process in found.get(owner, ())])

    return {name: failure(selection) for name, selection in selections.items()}


def _role(pane: Pane) -> str:
    return "supervisor" if pane.details["supervised"] == "1" else "program"


def _keeping(pane: Pane) -> list[str]:
    """Neither tmux nor the hook of a release before records may remove the pane."""
    commands = []
    if pane.launch and not pane.job:
        commands.append(f"set-option -pqu -t {word(pane.id)} pane-died[70]")
    if would_vanish(pane):
        commands.append(f"set-option -p -t {word(pane.id)} remain-on-exit on")
    return commands


def would_vanish(pane: Pane) -> bool:
    return pane.details["remain-on-exit"] not in ("on", "1")
