"""Coding agents across the fleet: finding them, starting them, and waiting for their states."""

import shlex
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError, NotFound, TimedOut
from ansible_collections.nexus.fleet.plugins.module_utils.model import PATIENCE_SECONDS, Launch
from ansible_collections.nexus.fleet.plugins.module_utils.mux.tmux.marks import hook_command
from ansible_collections.nexus.fleet.plugins.plugin_utils.agent_states import AgentState, rules, states_in
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.launch import resume_argv, start_argv
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import RulesError, State
from nx.address import Address
from nx.fleet import Fleet
from nx.listing import Listing, node_error
from nx.live.link import Link
from nx.live.monitor import monitor
from nx.live.threads import by_server

NEED_A_PERSON = (State.BLOCKED, State.IDLE)
LOOK_SECONDS = 0.25

# Whether a state, which has lasted so many seconds, is the one to wait for.
Goal = Callable[[AgentState, float], bool]


@dataclass(frozen=True)
class FleetAgents:
    agents: list[tuple[str, AgentState]]  # with its node; those who need a person first
    listing: Listing

    @classmethod
    def of(cls, listing: Listing) -> "FleetAgents":
        for node, result in listing.answers.items():
            if result.get("error") in ("invalid", "not_found", "unsupported"):
                raise node_error(node, result)
        found = [
            (node, AgentState(**each))
            for node in listing.distinct_nodes()
            for each in listing.answers[node].get("agents", ())
        ]
        return cls(sorted(found, key=lambda each: each[1].urgency), listing)

    def as_json(self) -> dict[str, Any]:
        agents = [{"node": node, **vars(state)} for node, state in self.agents]
        return {"agents": agents, "unreachable": self.listing.unreachable_json()}


def survey_agents(fleet: Fleet, on: str | None, **variables: Any) -> FleetAgents:
    rules()  # a fault in the user's file is bad configuration, and no failure of the play's
    return FleetAgents.of(Listing(fleet.ask("agents", [on or "all"], **variables)))


def agent_launch(launch: Launch, name: str, prompt: str | None) -> Launch:
    """With hooks for this run only. A command that the user gave stands in for the agent's usual one."""
    known = rules()
    if name.lower() not in known:
        raise Invalid(f"There are no rules for the agent '{name}'. Known: {', '.join(sorted(known))}.")
    agent = known[name.lower()]
    try:
        if agent.launch and launch.command_line:
            agent = replace(
                agent, launch=replace(agent.launch, command=launch.argv or tuple(shlex.split(launch.command)))
            )
        argv = start_argv(agent, hook_command, prompt)
    except ValueError as error:
        raise Invalid(str(error)) from None
    try:
        resume = resume_argv(agent, "{id}" if agent.hooks else None, hook_command)
    except RulesError:
        resume = []
    return replace(launch, command="", argv=tuple(argv), resume=tuple(resume))


def in_state(states: Collection[str]) -> Goal:
    return lambda state, _: state.state in states


def turn_is_over() -> Goal:
    """Just after a prompt, and between queued ones, an agent looks idle for a moment."""
    asked = time.monotonic()

    def over(state: AgentState, lasted: float) -> bool:
        hook_says_so = state.seconds is not None and state.seconds <= time.monotonic() - asked + 1
        return state.state != State.BUSY and lasted >= (0.5 if hook_says_so or state.state == State.BLOCKED else 2)

    return over


def await_states(
    links: dict[str, Link], addresses: Sequence[Address], goal: Goal, timeout: float | None, first_only: bool
) -> dict[Address, AgentState | NexusError]:
    agents, started = rules(), time.monotonic()
    servers = [(group[0].node, group[0].mux) for group in by_server(addresses)]
    ends: dict[Address, AgentState | NexusError] = {}
    latest: dict[Address, tuple[AgentState | NexusError, float]] = {}
    for update in monitor(links, servers, LOOK_SECONDS, 0.1):
        now = time.monotonic()
        for address in (each for each in addresses if each not in ends):
            if update and (update.node, update.mux) == (address.node, address.mux):
                view = update.view
                states = view if isinstance(view, NexusError) else states_in(view.panes, address.name, agents)
                seen = states if isinstance(states, NexusError) else _most_urgent(states)
                before, since = latest.get(address, (None, now))
                latest[address] = seen, since if _kind(before) == _kind(seen) else now
            if address in latest and (end := _end(latest[address][0], now - latest[address][1], goal)):
                ends[address] = end
            elif timeout and now - started > timeout:
                ends[address] = TimedOut(f"Timed out after {timeout:g} s")
        if len(ends) == len(addresses) or (first_only and any(isinstance(end, AgentState) for end in ends.values())):
            break
    return ends


def _most_urgent(states: list[AgentState]) -> AgentState | NexusError:
    return min(states, key=lambda state: state.urgency) if states else NotFound("The session vanished")


def _kind(seen: AgentState | NexusError | None) -> str | None:
    if isinstance(seen, NexusError):
        return seen.kind
    return seen.state if seen else None


def _end(seen: AgentState | NexusError, lasted: float, goal: Goal) -> AgentState | NexusError | None:
    if isinstance(seen, NexusError):
        return seen if seen.kind != "unreachable" or lasted > PATIENCE_SECONDS else None
    if goal(seen, lasted):
        return seen
    # One that has just been started may not be running yet.
    return NexusError("No agent runs in it") if seen.state == State.ABSENT and lasted > 5 else None
