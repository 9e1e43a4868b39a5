"""Waiting for agents' states."""

import time
from collections.abc import Callable, Collection, Sequence

from ansible_collections.nexus.fleet.plugins.module_utils.errors import (
    NexusError,
    NotFound,
    TimedOut,
    Unreachable,
)
from ansible_collections.nexus.fleet.plugins.module_utils.model import PATIENCE_SECONDS
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import State
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.states import (
    AgentState,
    known_states,
    rules,
    states_in,
)
from nx.address import Address
from nx.live.cancellation import stop_if_cancelled
from nx.live.link import Link
from nx.live.monitor import monitor
from nx.live.threads import by_server

NEED_A_PERSON = (State.BLOCKED, State.ERROR, State.IDLE)
LOOK_SECONDS = 0.25

# Whether a state, which has lasted so many seconds, is the one to wait for.
Goal = Callable[[AgentState, float], bool]


def in_state(states: Collection[str]) -> Goal:
    wanted = known_states(states)
    return lambda state, _: state.state in wanted


def turn_is_over() -> Goal:
    """Just after a prompt, and between queued ones, an agent looks idle for a moment."""
    asked = time.monotonic()

    def over(state: AgentState, lasted: float) -> bool:
        says_so = state.seconds is not None and state.seconds <= time.monotonic() - asked + 1
        is_sure = says_so or state.state == State.BLOCKED
        return state.state not in (State.BUSY, State.STARTING) and lasted >= (0.5 if is_sure else 2)

    return over


def await_states(
    links: dict[str, Link], addresses: Sequence[Address], goal: Goal, timeout: float | None, first_only: bool
) -> dict[Address, AgentState | NexusError]:
    agents, started = rules(), time.monotonic()
    servers = [(group[0].node, group[0].mux) for group in by_server(addresses)]
    ends: dict[Address, AgentState | NexusError] = {}
    latest: dict[Address, tuple[AgentState | NexusError, float]] = {}
    for update in monitor(links, servers, LOOK_SECONDS, 0.1):
        stop_if_cancelled()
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
        return seen if not isinstance(seen, Unreachable) or lasted > PATIENCE_SECONDS else None
    if goal(seen, lasted):
        return seen
    # One that has just been started may not be running yet.
    return NexusError("No agent runs in it") if seen.state == State.ABSENT and lasted > 5 else None
