"""The agents in a node's panes, and their states."""

from dataclasses import dataclass

from ...module_utils.jobs.state import panes_named
from ...module_utils.model import PaneView
from ..files import config_directory
from .classifier import classify
from .model import Agents, Evidence, Mark, State


@dataclass(frozen=True)
class AgentState:
    name: str
    mux: str
    pane: str
    agent: str | None
    state: str
    seconds: float | None  # in this state, where a hook tells it
    silent_for: int
    question: str | None
    resets: str | None
    draft: str
    rule: str
    line: str

    @property
    def urgency(self) -> tuple[int, float]:
        """Those who need a person sort first, and among them the one that has waited longest."""
        return list(State).index(State(self.state)), -(self.silent_for if self.seconds is None else self.seconds)

    @property
    def detail(self) -> str:
        return self.question or (f"resets {self.resets}" if self.resets else "")


def rules() -> Agents:
    """The shipped rules, and the user's agents.yml."""
    from .loading import load_agents

    own = config_directory() / "agents.yml"
    return load_agents(own if own.exists() else None)


def state_of(view: PaneView, agents: Agents) -> AgentState:
    mark = Mark(view.mark, view.mark_age) if view.mark else None
    seen = classify(Evidence(view.commands, "\n".join(view.lines), mark), agents)
    return AgentState(
        name=view.session,
        mux=view.mux,
        pane=f"{view.window}.{view.index}",
        agent=seen.agent,
        state=str(seen.state),
        seconds=seen.seconds,
        silent_for=view.silent_for,
        question=seen.question,
        resets=seen.resets,
        draft=seen.draft,
        rule=seen.rule,
        line=seen.line,
    )


def states_in(views: list[PaneView], name: str, agents: Agents) -> list[AgentState]:
    """Of NAME or NAME:WINDOW.PANE: its agents, or if there are none its active pane. Empty if it does not exist."""
    states = [state_of(view, agents) for view in sorted(panes_named(views, name), key=lambda view: not view.active)]
    return [state for state in states if state.agent] or states[:1]
