"""Ending what a workspace no longer has."""

from __future__ import annotations

from collections.abc import Sequence

from ....errors import NexusError
from ....jobs.state import Selection, ServerState
from ....jobs.stop import Stop
from ....node import Node
from ....workspace.diff import Change
from .. import kill
from ..panes.state import read_state
from ..server import Server


def prune(node: Node, server: Server, seen_on: str, changes: Sequence[Change]) -> dict[str, NexusError]:
    """The failures, by session."""
    state = node.run(read_state(server, for_changes=True))
    if state.server != seen_on:
        restarted = NexusError("Its server has just ended or restarted, so nothing was pruned")
        return {change.name: restarted for change in changes}
    selections = {change.name: found for change in changes if (found := _selection(state, change)).panes}
    results = node.run(kill.end(server, state, selections, Stop())) if selections else {}
    return {name: error for name, error in results.items() if error}


def _selection(state: ServerState, change: Change) -> Selection:
    session, ids = change.live.id if change.live else "", set(change.to_kill)
    panes = [pane for pane in state.panes if pane.session_id == session]
    chosen = [pane for pane in panes if ids & {session, pane.details["window_id"], pane.id}]
    return Selection(chosen, [], whole_session=session in ids)
