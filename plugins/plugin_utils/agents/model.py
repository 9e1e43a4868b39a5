"""The records that go into the classifier and come out of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from re import Pattern

from ...module_utils.model import OwnStatus


class State(StrEnum):
    """In the order in which they need a person."""

    BLOCKED = "blocked"
    ERROR = "error"
    OVER_LIMIT = "over-limit"
    IDLE = "idle"
    USER_TYPING = "user-typing"
    UNKNOWN = "unknown"
    WORKING_BACKGROUND = "working-background"
    BUSY = "busy"
    STARTING = "starting"
    ABSENT = "absent"


class Region(StrEnum):
    ABOVE = "above"
    INPUT = "input"
    FOOTER = "footer"
    DIALOG = "dialog"
    TITLE = "title"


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
    title: str = ""
    status: OwnStatus | None = None
    width: int = 0
    expected: str = ""  # The agent that nx has started in the pane.
    awaits_first_prompt: bool = False
    age: float = math.inf  # Of the pane's run.
    silent_for: float = 0
    now: float = 0  # By the node's clock, in its time zone.
    utc_offset: int = 0


@dataclass(frozen=True)
class Option:
    number: int
    label: str
    detail: str = ""


@dataclass(frozen=True)
class Dialog:
    question: str
    subject: str
    options: tuple[Option, ...]
    selected: int | None
    moves: tuple[str, str] | None  # The keys for back and forth, where a number does not choose.
    rows: tuple[str, ...]


@dataclass(frozen=True)
class Classification:
    agent: str | None
    state: State
    rule: str
    line: str = ""
    question: str | None = None
    dialog: Dialog | None = None
    reason: str | None = None
    resets: str | None = None
    resets_at: float | None = None
    no_prompt: bool = False
    above: tuple[str, ...] = ()  # The rows above the input box.
    box: tuple[str, ...] = ()  # The rows of the input box, if one is live.
    draft: str = ""  # Set in any state: a person may type while the agent works.
    seconds: float | None = None  # Time in this state, where the agent tells it.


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
    grey: bool = False
    has_menu: bool = False
    no_prompt: bool = False
    just_resumed: bool = False


@dataclass(frozen=True)
class InputBox:
    start: Pattern[str]
    end: Pattern[str] | None = None
    never_above: Pattern[str] | None = None
    placeholder: Pattern[str] | None = None
    frame: Pattern[str] | None = None
    sidebar: Pattern[str] | None = None
    alters: Pattern[str] | None = None
    in_pieces: bool = False
    queue_key: str = "Enter"


@dataclass(frozen=True)
class Hook:
    state: State
    matcher: str = ""


@dataclass(frozen=True)
class LaunchRules:
    command: tuple[str, ...]
    always: tuple[str, ...] = ()
    with_hooks: tuple[str, ...] = ()
    with_id: tuple[str, ...] = ()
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
    resets_same_day: bool = False
    buttons: Pattern[str] | None = None
    hooks: Mapping[str, Hook] = field(default_factory=dict)
    launch: LaunchRules | None = None


Agents = Mapping[str, Agent]
