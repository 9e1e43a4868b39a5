"""The agents' states, for a list of sessions."""

import re
from dataclasses import replace

from ...module_utils.errors import Invalid
from ...module_utils.model import RUNNING, Session
from ...module_utils.mux.registry import DEFAULT, nexus_server
from ...module_utils.node import Node
from .loading import load_agents
from .model import Agents
from .process import find_agent
from .states import AgentState, rules, state_of

_RUNS_AGENTS = re.compile(r"node(js)?[\d.]*|bun|deno|MainThread")


def with_agents(node: Node, sessions: list[Session]) -> list[Session]:
    """The screens are read only on a node where some session looks like an agent's."""
    running = list(filter(_may_hold_one, sessions))
    agents = _rules() if running else {}
    commands = {command for each in running for command in (each.command, each.command_line) if command}
    if not (any(map(_RUNS_AGENTS.fullmatch, commands)) or find_agent(commands, agents)):
        return sessions
    views = node.run(nexus_server(node.settings).observe())
    states = [state for view in views if (state := state_of(view, agents)).agent]
    most_urgent = {state.name: state for state in sorted(states, key=lambda state: state.urgency, reverse=True)}
    return [_with(each, most_urgent.get(each.name)) for each in sessions]


def _may_hold_one(session: Session) -> bool:
    return session.status == RUNNING and session.mux == DEFAULT


def _rules() -> Agents:
    try:
        return rules()
    except Invalid:  # `nx agents` names the fault in the user's file
        return load_agents()


def _with(session: Session, state: AgentState | None) -> Session:
    if not (state and _may_hold_one(session)):
        return session
    # The last line of its screen is only a footer.
    session = replace(session, waiting=False, waiting_pane=None, last_line=None)
    return replace(session, agent=state.agent, agent_state=state.state, agent_detail=state.detail or None)
