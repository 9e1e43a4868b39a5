"""The agents in a node's panes, and their states."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ...module_utils.errors import Invalid
from ...module_utils.jobs.state import panes_named
from ...module_utils.model import RESTART_NOTICE, PaneView, timestamp
from ..files import config_directory
from .classifier import classify
from .model import Agents, Classification, Evidence, Mark, State
from .screen import without_escapes

_EARLIER_RUNS = re.compile(rf"\A(?s:.*)^(?:\x1b\[[\d;]*m)*{RESTART_NOTICE}$", re.MULTILINE)


@dataclass(frozen=True)
class AgentState:
    name: str
    mux: str
    pane: str
    agent: str | None
    state: str
    seconds: float | None  # in this state, where the agent tells it
    silent_for: int
    question: str | None
    subject: str | None  # what the question is about
    options: list[dict[str, Any]]
    dialog: str | None  # its id
    reason: str | None  # of an error or a limit
    resets: str | None
    resets_at: str | None
    branch: str | None
    draft: str
    rule: str
    line: str

    @property
    def urgency(self) -> tuple[int, float]:
        """Those who need a person sort first, and among them the one that has waited longest."""
        return list(State).index(State(self.state)), -(self.silent_for if self.seconds is None else self.seconds)

    @property
    def detail(self) -> str:
        return self.question or (f"resets {self.resets}" if self.resets else self.reason or "")


@dataclass(frozen=True)
class Sighting:
    """A pane, with what was made of it."""

    view: PaneView
    seen: Classification

    @property
    def state(self) -> AgentState:
        view, seen, dialog = self.view, self.seen, self.seen.dialog
        return AgentState(
            name=view.session,
            mux=view.mux,
            pane=f"{view.window}.{view.index}",
            agent=seen.agent,
            state=str(seen.state),
            seconds=seen.seconds,
            silent_for=view.silent_for,
            question=seen.question,
            subject=dialog.subject if dialog else None,
            options=[vars(option) for option in dialog.options] if dialog else [],
            dialog=self.dialog_id,
            reason=seen.reason,
            resets=seen.resets,
            resets_at=timestamp(seen.resets_at) if seen.resets_at else None,
            branch=view.branch or None,
            draft=seen.draft,
            rule=seen.rule,
            line=seen.line,
        )

    @property
    def dialog_id(self) -> str | None:
        """It tells the same question of another time too: by when it was asked, or else by the words above it."""
        if not (dialog := self.seen.dialog):
            return None
        view = self.view
        occasion = view.status.since if view.status else re.sub(r"[\W\d]", "", without_escapes("".join(view.lines)))
        asked = "".join([dialog.question, dialog.subject, *(option.label + option.detail for option in dialog.options)])
        return hashlib.sha256(repr((view.pids[:1], occasion, "".join(asked.split()))).encode()).hexdigest()[:12]


def rules() -> Agents:
    """The shipped rules, and the user's agents.yml."""
    from .loading import load_agents

    own = config_directory() / "agents.yml"
    return load_agents(own if own.exists() else None)


def sight(view: PaneView, agents: Agents) -> Sighting:
    evidence = Evidence(
        commands=view.commands,
        screen=_EARLIER_RUNS.sub("", "\n".join(view.lines), count=1),
        mark=Mark(view.mark, view.mark_age) if view.mark else None,
        title=view.title,
        status=view.status,
        width=view.width,
        expected=view.agent,
        awaits_first_prompt=view.has_first_prompt and not view.conversation,
        age=view.age,
        silent_for=view.silent_for,
        now=view.last_output + view.silent_for,
        utc_offset=view.utc_offset,
    )
    return Sighting(view, classify(evidence, agents))


def state_of(view: PaneView, agents: Agents) -> AgentState:
    return sight(view, agents).state


def sightings_in(views: list[PaneView], name: str, agents: Agents) -> list[Sighting]:
    """Of NAME or NAME:WINDOW.PANE: its agents, or if there are none its active pane. Empty if it does not exist."""
    found = [sight(view, agents) for view in sorted(panes_named(views, name), key=lambda view: not view.active)]
    return [each for each in found if each.seen.agent] or found[:1]


def states_in(views: list[PaneView], name: str, agents: Agents) -> list[AgentState]:
    return [each.state for each in sightings_in(views, name, agents)]


def known_states(words: Collection[str]) -> set[str]:
    wanted = {word.strip().lower() for word in words}
    if unknown := wanted - set(State):
        raise Invalid(f"'{min(unknown)}' is not a state. The states are {', '.join(State)}.")
    return wanted
