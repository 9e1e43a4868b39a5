"""Giving a coding agent a prompt, and seeing that it was taken."""

import math
import time
from collections.abc import Callable
from typing import Any

from ...module_utils import advice
from ...module_utils.errors import Ambiguous, Invalid, NexusError, NotFound
from ...module_utils.jobs.state import KnownPane
from ...module_utils.model import Target
from ...module_utils.mux.registry import multiplexer
from ...module_utils.node import Node, succeeded
from ...module_utils.shell import Plan
from ...module_utils.typed_input import check_sendable
from .model import Agents, State
from .states import AgentState, states_in

SHOW_SECONDS, TAKE_SECONDS = 10, 3
BURST_SECONDS = 0.15  # an agent takes an Enter that comes sooner as part of the paste
MOST_CREDIT = 0.02
ENTER_TRIES = 2
_REFUSALS = {
    State.ABSENT: "No agent runs in it",
    State.BLOCKED: "Its agent is blocked, and typing would answer the question",
    State.OVER_LIMIT: "Its agent is over its usage limit",
    State.UNKNOWN: "Its agent shows no input box that is known here; see {explain}",
}


def prompt(node: Node, target: Target, text: str, agents: Agents, check: bool) -> AgentState:
    """The agent's state once it has taken the prompt."""
    if not check_sendable(text).strip():
        raise Invalid("The prompt is empty.")
    mux = multiplexer(node.settings, target.mux)
    name, quickest = target.name, math.inf

    def look(*first: Plan[None]) -> AgentState:
        """`first` shares its round trip."""
        nonlocal quickest
        began = time.monotonic()
        plans: list[Plan[Any]] = [*first, mux.observe(name)]
        *_, views = map(succeeded, node.attempt(plans))
        found = states_in(views, name, agents)
        quickest = min(quickest, time.monotonic() - began)
        if len(found) > 1:
            raise Ambiguous(f"It holds several agents. Name a pane, such as {found[0].name}:{found[0].pane}")
        if not found:
            raise NotFound("Session not found")
        return found[0]

    # An agent that has only just been started needs a moment to draw its input box.
    state = _until(look, lambda now: now.state not in (State.ABSENT, State.UNKNOWN) or now.silent_for > 1, TAKE_SECONDS)
    _refuse_unless_ready(state, "Nothing was sent")
    if state.draft:
        raise NexusError("Somebody is typing to its agent. Nothing was sent")
    if check:
        return state
    name = KnownPane(f"{state.name}:{state.pane}")
    state = _until(look, lambda now: bool(now.draft) or now.state == State.BLOCKED, SHOW_SECONDS, mux.paste(name, text))
    for _ in range(ENTER_TRIES):
        # The pause counts from the screen that showed the text, and the Enter takes about a look to get there.
        due = time.monotonic() + BURST_SECONDS - min(quickest, MOST_CREDIT)
        time.sleep(max(0, due - time.monotonic() - 1.5 * quickest))  # the last look falls into the end of the pause
        state = look()
        time.sleep(max(0, due - time.monotonic()))
        _refuse_unless_ready(state, "The prompt was pasted, but not submitted")
        if not state.draft:
            raise NexusError("The pasted prompt does not show in the agent's input box; look before you repeat it")
        state = _until(look, lambda now: not now.draft, TAKE_SECONDS, mux.send_keys(name, ["Enter"]))
        if not state.draft:
            return state
    raise NexusError("The agent did not take the prompt, which is still in its input box")


def _refuse_unless_ready(state: AgentState, consequence: str) -> None:
    if refusal := _REFUSALS.get(State(state.state)):
        refusal = refusal.format(explain=advice.EXPLAIN_AGENT)
        raise NexusError(f"{refusal}{f' ({state.detail})' if state.detail else ''}. {consequence}")


def _until(
    look: Callable[..., AgentState], good: Callable[[AgentState], bool], seconds: float, *first: Plan[None]
) -> AgentState:
    state = look(*first)
    deadline, pause = time.monotonic() + seconds, 0.002
    while not good(state) and time.monotonic() < deadline:
        time.sleep(pause := min(2 * pause, 0.05))
        state = look()
    return state
