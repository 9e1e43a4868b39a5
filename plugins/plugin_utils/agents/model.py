"""The records that go into the classifier and come out of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from re import Pattern


class State(StrEnum):
    """In the order in which they need a person."""

    BLOCKED = "blocked"
    OVER_LIMIT = "over-limit"
    IDLE = "idle"
    USER_TYPING = "user-typing"
    UNKNOWN = "unknown"
    WORKING_BACKGROUND = "working-background"
    BUSY = "busy"
    ABSENT = "absent"


class Region(StrEnum):
    ABOVE = "above"
    INPUT = "input"
    FOOTER = "footer"
    DIALOG = "dialog"


@dataclass(frozen=True)
class Mark:
    """The last hook that fired in a pane, `age` seconds ago."""

    event: str
    age: float


@dataclass(frozen=True)
class Evidence:
    commands: tuple[str, ...]  # As `ps -o args` prints them, parents first.
    screen: str
    mark: Mark | None = None


@dataclass(frozen=True)
class Classification:
    agent: str | None
    state: State
    rule: str
    line: str = ""
    question: str | None = None
    resets: str | None = None
    draft: str = ""  # Set in any state: a person may type while the agent works.
    seconds: float | None = None  # Time in this state, where a hook tells it.


@dataclass(frozen=True)
class Rule:
    name: str
    state: State
    match: Pattern[str]
    where: Region = Region.ABOVE
    within: int = 40
    unless: Pattern[str] | None = None
    unless_followed_by: Pattern[str] | None = None
    ends_turn: bool = False


@dataclass(frozen=True)
class InputBox:
    start: Pattern[str]
    end: Pattern[str] | None = None
    never_above: Pattern[str] | None = None
    placeholder: Pattern[str] | None = None


@dataclass(frozen=True)
class Hook:
    state: State
    matcher: str = ""


@dataclass(frozen=True)
class LaunchRules:
    command: tuple[str, ...]
    with_hooks: tuple[str, ...] = ()
    with_id: tuple[str, ...] = ()  # a rules file may have it, and nothing uses it
    resume: tuple[str, ...] = ()
    resume_latest: tuple[str, ...] = ()
    with_prompt: tuple[str, ...] = ()


@dataclass(frozen=True)
class Agent:
    name: str
    process: Pattern[str]
    input: InputBox | None = None
    rules: tuple[Rule, ...] = ()
    resets: Pattern[str] | None = None
    hooks: Mapping[str, Hook] = field(default_factory=dict)
    launch: LaunchRules | None = None


Agents = Mapping[str, Agent]
