"""Ending the processes of panes, for `kill` and `restart`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence

from ...errors import NexusError
from ...jobs.state import Pane, Selection, ServerState
from ...jobs.survivors import SECONDS_AFTER_GRACE, survival, survivors
from ...shell import call, quote
from .startup import on_running_server
from .text import word


def stop(state: ServerState, panes: Sequence[Pane], selections: Iterable[Selection], verb: str, grace: float) -> str:
    """Shell that ends what runs in the panes, and what has outlived the pane of a selected record. It sets $nx_left.

    The intent comes first: it overrides the exit status, and keeps a clean exit from being reaped.
    """
    live = list({pane.id: pane for pane in panes if not pane.dead}.values())
    strays = [record for each in selections for record in each.records if "command" in record.alive]
    if not (live or strays):
        return "nx_left="
    limit = math.ceil(seconds(panes, grace))
    marks = [f"set-option -p -t {word(pane.id)} @nx_stopping '{verb} {limit}'" for pane in live]
    if verb == "restart":
        marks += [line for pane in live for line in _keeping(pane)]
    server_pid = state.server.partition("-")[0]
    roots = [f"{pane.id}:{pane.pid}:of-{server_pid}:{_role(pane)}" for pane in live]
    roots += [f"{each.id}:{each.processes['command'].partition(':')[2]}:program" for each in strays]
    jobs = [*(pane.job for pane in live if pane.job), *(record.id for record in strays)]
    return "\n".join(
        [
            f"{on_running_server(marks)} >/dev/null 2>&1" if marks else "",
            f"{call('nx_note_status', state.directory, f'killed {verb} {limit}', *jobs)} 2>/dev/null" if jobs else "",
            f"nx_left=$(nx_stop {grace:f} {quote(' '.join(roots))}) || {{ printf '%s\\n' \"$nx_left\"; exit 1; }}",
        ]
    )


def seconds(panes: Sequence[Pane], grace: float) -> float:
    return grace + SECONDS_AFTER_GRACE + len(panes) / 10


def unstoppable(state: ServerState, script: str) -> str:
    """It runs to its end even if its caller is among what it ends, and only on the server whose ids it holds."""
    guard = f"{call('nx_same_server', state.server)} || return\n" if state.server else ""
    return f"{guard}(\ntrap '' HUP INT PIPE TERM\n{script}\n)"


def failures(said: str, selections: Mapping[str, Selection]) -> dict[str, NexusError | None]:
    """From the output of `nx_print_survivors`."""
    found = survivors(said)
    owners = {
        name: [*(pane.id for pane in each.panes), *(job.id for job in each.records)]
        for name, each in selections.items()
    }
    return {
        name: survival([process for owner in each for process in found.get(owner, ())]) for name, each in owners.items()
    }


def _role(pane: Pane) -> str:
    return "supervisor" if pane.details["supervised"] == "1" else "program"


def _keeping(pane: Pane) -> list[str]:
    """Neither tmux nor the hook of a release before records may remove the pane."""
    commands = [f"set-option -pqu -t {word(pane.id)} pane-died[70]"] if pane.launch and not pane.job else []
    return commands + ([f"set-option -p -t {word(pane.id)} remain-on-exit on"] if would_vanish(pane) else [])


def would_vanish(pane: Pane) -> bool:
    return pane.details["remain-on-exit"] not in ("on", "1")
