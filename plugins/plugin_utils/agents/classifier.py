"""From what a pane shows, runs and was marked with, to the state of its agent."""

from dataclasses import replace

from ...module_utils.model import OwnStatus
from .dialogs import read_dialog
from .model import Agent, Agents, Classification, Evidence, Mark, Region, Rule, State
from .process import find_agent
from .resets import reset_time
from .screen import BORDER, ScreenRegions, read_screen

START_SECONDS = 60  # for which an agent that shows nothing known is taken to be starting
FIRST_PROMPT_SECONDS = 10  # of silence, after which it will not begin on its first prompt any more
DRAWING_SECONDS = 2  # by which a dialog may follow the word that there is one
_TRUSTED_SECONDS = {State.BUSY: 30, State.IDLE: 30 * 60}
_AT_REST = (State.IDLE, State.WORKING_BACKGROUND)
HAS_RESET = "limit-has-reset"


def classify(evidence: Evidence, agents: Agents) -> Classification:
    agent, is_young = find_agent(evidence.commands, agents), evidence.age < START_SECONDS
    if agent is None:
        if evidence.expected and evidence.commands and is_young:
            return Classification(evidence.expected, State.STARTING, "no-process-yet")
        return Classification(None, State.ABSENT, "no-process")
    screen = read_screen(evidence.screen, agent.input, evidence.title)
    verdict, turn_ended = _from_screen(agent, screen, evidence)
    if evidence.status:
        verdict = _with_own_status(verdict, evidence.status, evidence.now)
    if evidence.mark:
        verdict = _with_mark(verdict, evidence.mark, agent, turn_ended, told=evidence.status is not None)
    if verdict.state is State.UNKNOWN and is_young:
        verdict = Classification(agent.name, State.STARTING, "no-input-yet")
    elif verdict.state in _AT_REST and evidence.awaits_first_prompt and evidence.silent_for < FIRST_PROMPT_SECONDS:
        verdict = Classification(agent.name, State.STARTING, "first-prompt")
    return replace(verdict, draft=screen.draft, box=screen.box, above=tuple(screen.regions[Region.ABOVE]))


def _from_screen(agent: Agent, screen: ScreenRegions, evidence: Evidence) -> tuple[Classification, bool]:
    """The screen's verdict, and whether it proves that the turn is over."""
    rules = (rule for rule in agent.rules if not rule.just_resumed or _is_just_resumed(agent, evidence))
    hits = ((rule, found) for rule in rules if (found := _find(rule, screen)))
    name = "empty-input"
    for rule, (rows, index) in hits:
        if screen.draft and rule.state in _AT_REST:
            break
        verdict = Classification(agent.name, rule.state, rule.name, rows[index].strip(BORDER), no_prompt=rule.no_prompt)
        if rule.state in (State.BLOCKED, State.OVER_LIMIT) and (rule.where is Region.DIALOG or rule.has_menu):
            dialog = read_dialog(screen, screen.regions[Region.ABOVE], agent.buttons, evidence.width)
            verdict = replace(verdict, dialog=dialog)
        if rule.state is State.BLOCKED:
            verdict = replace(verdict, question=(verdict.dialog and verdict.dialog.question) or verdict.line)
        elif rule.state in (State.ERROR, State.OVER_LIMIT):
            verdict = replace(verdict, reason=_passage(rows[index:]))
        if rule.state is State.OVER_LIMIT:
            verdict = _with_reset(verdict, agent, "\n".join(rows[index : index + 4]), evidence)
            if screen.box and verdict.resets_at and verdict.resets_at <= evidence.now:
                name = HAS_RESET
                break
        return verdict, rule.ends_turn or any(later.ends_turn for later, _ in hits)
    if screen.input_row is None:
        return Classification(agent.name, State.UNKNOWN, "no-rule"), False
    state, name = (State.USER_TYPING, "draft") if screen.draft else (State.IDLE, name)
    return Classification(agent.name, state, name, screen.input_row.strip(BORDER)), False


def _is_just_resumed(agent: Agent, evidence: Evidence) -> bool:
    option = agent.launch.resume[:1] if agent.launch else ()
    return evidence.age < START_SECONDS and any(word in option for word in " ".join(evidence.commands).split())


def _find(rule: Rule, screen: ScreenRegions) -> tuple[list[str], int] | None:
    """The rows that the rule looked at, and the last of them that it matches."""
    region = screen.regions.get(rule.where, [])
    rows = region[-rule.within :]
    text = "\n".join(rows)
    matched = [text.count("\n", 0, match.start()) for match in rule.match.finditer(text)] if rows else []
    index = next((n for n in reversed(matched) if not (rule.unless and rule.unless.search(rows[n]))), None)
    if index is None or (rule.grey and screen.bright_text(len(region) - len(rows) + index).strip(BORDER)):
        return None
    if rule.unless_followed_by and rule.unless_followed_by.search("\n".join(rows[index + 1 :])):
        return None
    return rows, index


def _passage(rows: list[str]) -> str:
    """A message that begins in the first row, without its bullet."""
    texts = ["" if row.startswith(" " * 12) else row.strip(BORDER) for row in rows[:6]]  # that is a status at the right
    return " ".join(texts[: texts.index("") if "" in texts else None]).lstrip("∷●⏺⎿■✕⚠ \xa0")


def _with_reset(verdict: Classification, agent: Agent, text: str, evidence: Evidence) -> Classification:
    if not (found := agent.resets and agent.resets.search(text)):
        return verdict
    words, mark = " ".join(found[found.lastindex or 0].split()), evidence.mark
    hook = mark and agent.hooks.get(mark.event)
    said_at = evidence.now - (mark.age if mark and hook and hook.state is State.ERROR else evidence.silent_for)
    moment = reset_time(words, said_at, evidence.utc_offset, agent.resets_same_day) if evidence.now else None
    return replace(verdict, resets=words, resets_at=moment)


def _with_own_status(seen: Classification, status: OwnStatus, now: float) -> Classification:
    """The agent knows best whether it works or waits. The screen tells what for."""
    seconds = max(0, int(now - status.since))
    if status.word == "waiting" and seen.state is State.BUSY and seconds < DRAWING_SECONDS:
        return seen
    if status.word == "waiting":
        asks = Classification(seen.agent, State.BLOCKED, "own-status", question=status.detail or None)
        return replace(seen if seen.state in (State.BLOCKED, State.OVER_LIMIT) else asks, seconds=seconds)
    if status.word == "busy":
        is_stale = seen.state not in (State.BUSY, State.WORKING_BACKGROUND) and not seen.dialog
        return Classification(seen.agent, State.BUSY, "own-status", no_prompt=seen.no_prompt) if is_stale else seen
    return seen if seen.state in (State.BUSY, State.USER_TYPING) else replace(seen, seconds=seconds)


def _with_mark(seen: Classification, mark: Mark, agent: Agent, turn_ended: bool, told: bool) -> Classification:
    """A mark tells what happened last and the screen what is so now, so a mark only fills the screen's gaps.

    Where the agent has `told` its status, the only gap is a failure.
    """
    hook = agent.hooks.get(mark.event)
    if hook is None:
        return seen
    # Every tool call renews a busy mark, so its age is not the turn's.
    seconds = None if hook.state is State.BUSY else max(0, mark.age)
    if hook.state is State.ERROR and seen.rule == "empty-input":
        return Classification(agent.name, State.ERROR, f"hook:{mark.event}", seconds=seconds)
    if told:
        return seen
    has_ended = hook.state in (State.IDLE, State.ERROR)
    if hook.state is seen.state or (has_ended and seen.state in (*_AT_REST, State.OVER_LIMIT, State.ERROR)):
        return replace(seen, seconds=seconds)
    if mark.age > _TRUSTED_SECONDS.get(hook.state, mark.age):
        return seen
    if seen.state is State.UNKNOWN:
        # Where the input box is known and missing, something covers it, and it may be a question.
        believed = not has_ended or agent.input is None
    else:
        # No spinner shows just after a prompt is taken, or while an answer streams.
        believed = hook.state is State.BUSY and seen.state in _AT_REST and not turn_ended
    return Classification(agent.name, hook.state, f"hook:{mark.event}", seconds=seconds) if believed else seen
