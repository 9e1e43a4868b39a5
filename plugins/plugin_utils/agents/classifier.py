"""From what a pane shows, runs and was marked with, to the state of its agent."""

import re
from dataclasses import replace

from .model import Agent, Agents, Classification, Evidence, Mark, Region, Rule, State
from .process import find_agent
from .screen import BORDER, ScreenRegions, read_screen

_TRUSTED_SECONDS = {State.BUSY: 30, State.IDLE: 30 * 60}
_AT_REST = (State.IDLE, State.WORKING_BACKGROUND)
_QUESTION = re.compile(r".*?\?(?=\s|$)")
_OPTION = re.compile(r"(?:\S )?\s*(\d+)[.)] ")
_TRANSCRIPT_ENTRY = re.compile(r"[❯›>●⏺•✦] (?!\d+[.)] )")


def classify(evidence: Evidence, agents: Agents) -> Classification:
    agent = find_agent(evidence.commands, agents)
    if agent is None:
        return Classification(None, State.ABSENT, "no-process")
    screen = read_screen(evidence.screen, agent.input)
    verdict, turn_ended = _from_screen(agent, screen)
    if evidence.mark:
        verdict = _with_mark(verdict, evidence.mark, agent, turn_ended)
    return replace(verdict, draft=screen.draft)


def _from_screen(agent: Agent, screen: ScreenRegions) -> tuple[Classification, bool]:
    """The screen's verdict, and whether it proves that the turn is over."""
    hits = ((rule, found) for rule in agent.rules if (found := _find(rule, screen)))
    for rule, (rows, index) in hits:
        if screen.draft and rule.state in _AT_REST:
            break
        verdict = Classification(agent.name, rule.state, rule.name, rows[index].strip(BORDER))
        if rule.state is State.BLOCKED:
            in_dialog = rule.where is Region.DIALOG
            verdict = replace(verdict, question=(in_dialog and _question(rows[: index + 1])) or verdict.line)
        elif rule.state is State.OVER_LIMIT and agent.resets:
            resets = agent.resets.search("\n".join(rows[index : index + 4]))
            verdict = replace(verdict, resets=resets and " ".join(resets[resets.lastindex or 0].split()))
        return verdict, rule.ends_turn or any(later.ends_turn for later, _ in hits)
    if screen.input_row is None:
        return Classification(agent.name, State.UNKNOWN, "no-rule"), False
    state, name = (State.USER_TYPING, "draft") if screen.draft else (State.IDLE, "empty-input")
    return Classification(agent.name, state, name, screen.input_row.strip(BORDER)), False


def _find(rule: Rule, screen: ScreenRegions) -> tuple[list[str], int] | None:
    """The rows that the rule looked at, and the last of them that it matches."""
    rows = screen.regions.get(rule.where, [])[-rule.within :]
    text = "\n".join(rows)
    matched = [text.count("\n", 0, match.start()) for match in rule.match.finditer(text)] if rows else []
    index = next((n for n in reversed(matched) if not (rule.unless and rule.unless.search(rows[n]))), None)
    if index is None:
        return None
    if rule.unless_followed_by and rule.unless_followed_by.search("\n".join(rows[index + 1 :])):
        return None
    return rows, index


def _question(rows: list[str]) -> str | None:
    """The dialog's nearest question above its options, or else the row that heads them."""
    heading = None
    options = [n for n, row in enumerate(rows) if (option := _OPTION.match(row.strip(BORDER))) and option[1] == "1"]
    for row in reversed(rows[: options[-1]] if options else rows):
        if _TRANSCRIPT_ENTRY.match(row):
            break
        words = row.strip(BORDER + "─╭╮╰╯")
        if question := _QUESTION.match(words):
            return question[0]
        heading = heading or words
    return heading


def _with_mark(seen: Classification, mark: Mark, agent: Agent, turn_ended: bool) -> Classification:
    """A mark tells what happened last and the screen what is so now, so a mark only fills the screen's gaps."""
    hook = agent.hooks.get(mark.event)
    if hook is None:
        return seen
    # Every tool call renews a busy mark, so its age is not the turn's.
    seconds = None if hook.state is State.BUSY else max(0, mark.age)
    if hook.state is seen.state or (hook.state is State.IDLE and seen.state in (*_AT_REST, State.OVER_LIMIT)):
        return replace(seen, seconds=seconds)
    if mark.age > _TRUSTED_SECONDS.get(hook.state, mark.age):
        return seen
    if seen.state is State.UNKNOWN:
        # Where the input box is known and missing, something covers it, and it may be a question.
        believed = hook.state is not State.IDLE or agent.input is None
    else:
        # No spinner shows just after a prompt is taken, or while an answer streams.
        believed = hook.state is State.BUSY and seen.state in _AT_REST and not turn_ended
    return Classification(agent.name, hook.state, f"hook:{mark.event}", seconds=seconds) if believed else seen
