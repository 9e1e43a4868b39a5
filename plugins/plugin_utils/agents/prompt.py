"""Giving a coding agent a prompt. It arrives as it was written, or the input box is left as it was."""

import re
import time

from ...module_utils import advice
from ...module_utils.errors import Invalid, NexusError
from ...module_utils.typed_input import MAX_KEYS, check_sendable
from .classifier import DRAWING_SECONDS, START_SECONDS
from .model import Agent, Agents, State
from .pane import AgentPane
from .states import AgentState, Sighting
from .transcripts import FORMATS

SHOW_SECONDS, TAKE_SECONDS = 10, 3
BURST_SECONDS = 0.14  # an agent takes an Enter that comes sooner as part of the paste
TRIES = 3
MOST_ERASINGS = 30
MOST_PIECES = 300
_PIECE = re.compile(r"(?=.|\n)(?:.{0,120}\n){0,2}.{0,120}")
# At the cursor such a word opens a list of completions, of which Enter would take one; or it escapes the Enter.
_OPEN_END = re.compile(r"(?:[@$/#:]\S*|\\)\Z")
_NOT_BEGUN = (State.IDLE, State.WORKING_BACKGROUND, State.STARTING, State.UNKNOWN)
_REFUSALS = {
    State.ABSENT: "No agent runs in it",
    State.STARTING: "Its agent has not finished starting",
    State.BLOCKED: "Its agent is blocked, and typing would answer the question",
}


def prompt(pane: AgentPane, text: str, agents: Agents, check: bool) -> AgentState:
    """The agent's state once it has taken the prompt."""
    if not (text := check_sendable(text).replace("\r\n", "\n").strip()):
        raise Invalid("The prompt is empty.")
    # One that somebody has only just typed into a shell is not known to be starting.
    now = pane.until(lambda now: now.seen.box or now.view.silent_for > 1, TAKE_SECONDS)
    for _ in range(TRIES):
        now = pane.until(lambda now: now.seen.state is not State.STARTING, START_SECONDS + TAKE_SECONDS, now)
        agent = _ready(now, agents, text)
        if check:
            return now.state
        before, (first, *rest) = now, _pieces(agent, text + " " * bool(_OPEN_END.search(text[-1000:])))
        pasted, now = pane.type(now.seen.box, first)
        if pasted:
            now = _paste_rest(pane, rest) if rest else now
            return _begin_turn(pane, agent, before, now, len(text)).state
    raise NexusError("Its input box keeps changing. Nothing was sent")


def _ready(now: Sighting, agents: Agents, text: str) -> Agent:
    if refusal := _refusal(now, agents) or (now.seen.draft and "Somebody is typing to its agent"):
        raise NexusError(f"{refusal}. Nothing was sent")
    agent = agents[str(now.seen.agent)]
    if found := agent.input and agent.input.alters and agent.input.alters.search(text):
        raise Invalid(
            f"{agent.name} would not take {found[0].strip(' ')[:40]!r} there as plain text, so nothing was sent. "
            f"Reword it; or type a command with {advice.SEND}"
        )
    return agent


def _refusal(now: Sighting, agents: Agents) -> str:
    seen, detail = now.seen, f" ({now.state.detail})" if now.state.detail else ""
    if refusal := _REFUSALS.get(seen.state):
        return refusal + detail
    # Of a limit that names no end, only another try can tell.
    if seen.state is State.OVER_LIMIT and (seen.resets or not seen.box):
        return f"Its agent is over its usage limit{detail}"
    box = agents[str(seen.agent)].input
    if seen.no_prompt or not (box and seen.box):
        return f"Its agent shows no input box of its conversation that is known here; see {advice.EXPLAIN_AGENT}"
    if seen.state is State.BUSY and not box.queue_key:
        return "Its agent is busy, and would give the Enter to a dialog that opened just then. Wait until it is idle"
    return ""


def _pieces(agent: Agent, text: str) -> list[str]:
    pieces = _PIECE.findall(text) if agent.input and agent.input.in_pieces else []
    return pieces if 0 < len(pieces) <= MOST_PIECES else [text]


def _paste_rest(pane: AgentPane, pieces: list[str]) -> Sighting:
    end = "".join("".join(pieces).split())[-20:]
    return pane.until(lambda now: "".join(now.seen.draft.split()).endswith(end), SHOW_SECONDS, pane.paste_more(pieces))


def _begin_turn(pane: AgentPane, agent: Agent, before: Sighting, now: Sighting, length: int) -> Sighting:
    """While it redraws a conversation, an agent's box may look empty for a moment, and then have the prompt again."""
    now = pane.until(lambda now: now.seen.draft or now.seen.dialog, SHOW_SECONDS, now)
    start = "".join(now.seen.draft.split())[:200]
    for _ in range(TRIES):
        now = _begun(pane, agent, before, _submit(pane, agent, now, length))
        if not (start and "".join(now.seen.draft.split()).startswith(start)):
            return now
    raise NexusError(f"The agent did not take the prompt. {_erase(pane, now, length)}")


def _submit(pane: AgentPane, agent: Agent, now: Sighting, length: int) -> Sighting:
    def has_settled(now: Sighting) -> bool:
        """While it starts, an agent may hide its box for a time, and the draft with it."""
        return bool(now.seen.box) or now.seen.state not in (State.STARTING, State.UNKNOWN)

    time.sleep(BURST_SECONDS)
    problem = "The agent did not take the prompt"
    for _ in range(2 * TRIES):
        now = pane.until(has_settled, START_SECONDS, now)
        # In a frame that is half drawn, the box has no end yet, and a menu in the prompt looks like a dialog.
        now = pane.until(lambda now: now.seen.draft, DRAWING_SECONDS, now)
        if refusal := _refusal(now, {agent.name: agent}):
            problem = refusal
            break
        if not now.seen.draft:
            raise NexusError("The pasted prompt does not show in the agent's input box; look before you repeat it")
        key = agent.input.queue_key if agent.input and now.seen.state is State.BUSY else "Enter"
        was_pressed, now = pane.type(now.seen.box, keys=[key])
        if was_pressed:
            now = pane.until(has_settled, START_SECONDS, pane.until(lambda now: not now.seen.draft, TAKE_SECONDS, now))
            if now.seen.dialog and not now.seen.box and key != "Enter":  # it may have come before the key
                raise NexusError(
                    "A dialog has opened. The prompt may be in the box behind it; look before you repeat it"
                )
            if not now.seen.draft:
                return now
    raise NexusError(f"{problem}. {_erase(pane, now, length)}")


def _begun(pane: AgentPane, agent: Agent, before: Sighting, now: Sighting) -> Sighting:
    """One that has just started looks idle for seconds after it has taken a prompt, and a wait would end there."""

    def has_begun(now: Sighting) -> bool:
        has_answered = now.view.silent_for > 1 and now.seen.above != before.seen.above
        return now.seen.state not in (*_NOT_BEGUN, before.seen.state) or has_answered

    if agent.hooks or agent.name not in FORMATS or before.seen.state is State.BUSY:
        return now
    if not has_begun(now := pane.until(has_begun, START_SECONDS, now)):
        raise NexusError("The prompt has left the input box, but no turn has begun; look before you repeat it")
    return now


def _erase(pane: AgentPane, now: Sighting, length: int) -> str:
    """What became of the text. Any other key that clears the box would interrupt a turn."""
    for _ in range(MOST_ERASINGS):
        if not now.seen.draft:
            break
        before = now.seen.draft
        now = pane.type((), keys=["BSpace"] * min(length + 1, MAX_KEYS))[1]
        now = pane.until(lambda now, before=before: now.seen.draft != before, TAKE_SECONDS, now)  # type: ignore[misc]
        if now.seen.draft == before:
            break
    return "Nothing was sent" if now.seen.box and not now.seen.draft else "The prompt is in its input box, unsent"
