"""A session as `watch` sees it."""

from dataclasses import dataclass

from ansible_collections.nexus.fleet.plugins.module_utils.model import PaneView, worst_exit_code
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import Agents
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.states import AgentState, state_of


@dataclass(frozen=True)
class SessionView:
    key: str
    name: str
    exited: bool
    exit_code: int | None
    last_output: int
    lines: list[str]  # of the active pane
    agents: list[AgentState]
    jobs: list[str]


def session_views(views: list[PaneView], agents: Agents) -> list[SessionView]:
    sessions: dict[str, list[PaneView]] = {}
    for view in views:
        sessions.setdefault(view.session_key, []).append(view)
    return [
        SessionView(
            key=key,
            name=panes[0].session,
            exited=all(pane.dead and not pane.stopping for pane in panes),
            exit_code=worst_exit_code([pane.exit_code for pane in panes]),
            last_output=max(pane.last_output for pane in panes),
            lines=max(panes, key=lambda pane: pane.active).lines,
            agents=[state for pane in panes if (state := state_of(pane, agents)).agent],
            jobs=[pane.job for pane in panes if pane.job],
        )
        for key, panes in sessions.items()
    ]
