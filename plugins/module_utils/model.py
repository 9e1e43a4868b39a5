"""The records that operations take and return."""

from __future__ import annotations

import re
import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from .errors import Invalid
from .shell import check_text

QUEUED, RUNNING, EXITED, LOST, KILLED = "queued", "running", "exited", "lost", "killed"
MOVED = "moved"
FAILED, WAITING = "failed", "waiting"
WAITING_SECONDS = 5
POLICIES = ("on-failure", "always")
RESTART_NOTICE = "--- restarted by nx ---"  # the line between two runs in a scrollback
HISTORY_LINES = 100_000
LONGEST_WAIT = 365 * 86400
MOST_RETRIES = 1_000_000
DEFAULT_SIZE = (200, 50)
NEW_CONVERSATION = "{new conversation}"  # in an agent's argv: an id that is made for each fresh start
PATIENCE_SECONDS = 60  # for a node to come back, while something waits for it


@dataclass(frozen=True)
class Session:
    name: str
    mux: str
    directory: str | None = None
    command: str | None = None
    status: str = RUNNING
    exit_code: int | None = None
    windows: int | None = None
    attached: bool = False
    command_line: str | None = None
    created: str | None = None
    last_output: str | None = None
    job: str | None = None  # the id of its record
    removed: str | None = None  # when it was reaped, killed or replaced
    restarts: int = 0  # by its policy
    # The rest only if its activity was asked for.
    last_line: str | None = None
    silent_for: int | None = None
    run_seconds: int | None = None
    waiting: bool = False  # at a question
    waiting_pane: str | None = None  # WINDOW.PANE, if it has several
    agent: str | None = None
    agent_state: str | None = None
    agent_detail: str | None = None  # its question, or why it has stopped

    @property
    def is_only_a_record(self) -> bool:
        return self.windows == 0

    @property
    def outcome(self) -> str:
        """Its status, but `failed` for an exit that was not clean, and `waiting` at a question."""
        if self.waiting:
            return WAITING
        return FAILED if self.status == EXITED and self.exit_code != 0 else self.status


@dataclass(frozen=True)
class Activity:
    """Of a pane."""

    last_line: str
    silent_for: int
    run_seconds: int
    waiting: bool


@dataclass(frozen=True)
class Target:
    """A session on one node. An empty `mux` means the node's first multiplexer."""

    name: str
    mux: str = ""


@dataclass(frozen=True)
class Launch:
    """What a pane runs: a shell line, an argv, or with neither the login shell."""

    command: str = ""
    argv: tuple[str, ...] = ()
    directory: str = "~"
    environment: dict[str, str] = field(default_factory=dict)
    log: str = ""
    auto_reap: bool = False
    no_record: bool = False  # keep its output off the disk
    resume: tuple[str, ...] = ()  # for a coding agent: the argv that reopens the conversation `{id}`
    agent: str = ""  # its name
    has_first_prompt: bool = False
    branch: str = ""  # of its worktree
    needs_slot: bool = False  # it was submitted, so each run goes through the queue
    restart: str = ""  # its policy
    retries: int | None = None  # the most restarts by that
    copy: str = ""  # the directory that was pushed for it

    def __post_init__(self) -> None:
        if self.restart:
            self._check_policy()
        if self.command and self.argv:
            raise Invalid("Give a command or an argv, not both.")
        if self.command_line.startswith("-") or (self.argv and self.argv[0].startswith("-")):
            raise Invalid(f"The command begins with '-': {self.command_line}. Options go before the session's name.")
        check_text(self.command_line, "The command")
        check_text(self.directory, "The directory")
        for name, value in self.environment.items():
            if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
                raise Invalid(f"'{name}' is not the name of an environment variable.")
            check_text(value, f"The value of {name}")

    def _check_policy(self) -> None:
        if self.restart not in POLICIES:
            raise Invalid(f"A restart policy is {' or '.join(POLICIES)}, not '{self.restart}'.")
        if self.retries is not None and not 0 < self.retries <= MOST_RETRIES:
            raise Invalid(f"The retries must be from 1 to {MOST_RETRIES:,}.")
        if self.resume or not self.command_line:
            raise Invalid("A restart policy is for a command, not for a shell or a coding agent.")

    @property
    def command_line(self) -> str:
        return self.command or shlex.join(self.argv)

    @property
    def program(self) -> str:
        """Empty unless the command stands or falls with that one word."""
        simple = re.fullmatch(r"\s*(?:exec +)?([\w./][\w./+-]*)(?: (?:[^;|&\n]|&&|>&)*)?", self.command)
        return simple[1] if simple else "".join(self.argv[:1])

    def resumed(self, conversation: str) -> Launch:
        """What to run in place of this again. An agent that never began a conversation starts anew."""
        if not self.resume or ("{id}" in self.resume and not conversation):
            return self
        argv = tuple(conversation if word == "{id}" else word for word in self.resume)
        return replace(self, command="", argv=argv, has_first_prompt=False)


@dataclass(frozen=True)
class Existing:
    session: Session
    launch: Launch | None = None  # of its first pane; None where the multiplexer does not tell
    home: str = ""


@dataclass(frozen=True)
class Start:
    """What holds for a session's first run alone."""

    size: tuple[int, int] = DEFAULT_SIZE
    stdin: str = "terminal"  # or null, or client: `nx run` sends it
    spool: str = "none"  # or apart, or merged: keep stdout and stderr exact, until `nx run` has fetched them
    verify: bool = False  # see that the program is there, or that the shell has come to its prompt

    @property
    def is_spooled(self) -> bool:
        return self.spool != "none"

    @property
    def has_client(self) -> bool:
        return self.stdin == "client" or self.is_spooled


@dataclass(frozen=True)
class Created:
    record: str = ""  # its directory, if it has one
    warning: str = ""
    replaced: bool = False


@dataclass(frozen=True)
class Capture:
    lines: list[str]
    whole: bool = True  # false: older lines exist, and the first of these may be the tail of one
    trimmed: bool = False  # the scrollback is full, so the oldest lines may have left it


@dataclass(frozen=True)
class Condition:
    """What to wait for: a line that matches, a silence, or with neither the command's exit."""

    pattern: str = ""
    quiet: float = 0
    timeout: float = 0  # 0: no limit
    typed: str | None = None  # text about to be sent: match only what follows it, and not its echo

    def __post_init__(self) -> None:
        if self.pattern and self.quiet:
            raise Invalid("Wait for a pattern or for silence, not both.")
        if not (0 <= self.quiet <= LONGEST_WAIT and 0 <= self.timeout <= LONGEST_WAIT):
            raise Invalid("A time to wait must lie between 0 and a year.")


@dataclass(frozen=True)
class OwnStatus:
    """As a coding agent states it."""

    word: str  # idle, busy or waiting
    since: float
    detail: str = ""


@dataclass(frozen=True)
class PaneView:
    session: str
    mux: str
    session_key: str  # differs for a later session of the same name
    window: int
    window_name: str
    index: int
    active: bool
    dead: bool
    exit_code: int | None
    commands: tuple[str, ...]  # its processes, parents first
    lines: list[str]  # the screen and a little history, with colours
    last_output: int
    silent_for: int
    mark: str  # the last hook event of an agent
    mark_age: int
    job: str = ""
    stopping: bool = False  # `kill` or `restart` has signalled it
    pids: tuple[int, ...] = ()  # of the commands
    title: str = ""
    width: int = 0
    age: int = 0  # of its run if nx started an agent in it, and otherwise of its session
    utc_offset: int = 0  # the node's, in seconds
    agent: str = ""  # this and the next two are as in its launch
    has_first_prompt: bool = False
    branch: str = ""
    conversation: str = ""  # if this run has noted one
    status: OwnStatus | None = None
    id: str = ""
    recovery: str = ""  # what `watch --recover` has tried


@dataclass(frozen=True)
class Search:
    pattern: str
    ignore_case: bool = False


@dataclass(frozen=True)
class Match:
    name: str
    pane: str
    line: str


@dataclass(frozen=True)
class Waited:
    event: str  # exited, matched or quiet
    exit_code: int | None = None
    line: str | None = None


def worst_exit_code(codes: Sequence[int | None]) -> int | None:
    """A failure in any pane is the session's, and an unknown status is not a success."""
    return max(filter(None, codes), default=None if None in codes else 0)


def status_label(status: str, exit_code: int | None) -> str:
    return f"[EXITED {'?' if exit_code is None else exit_code}]" if status == EXITED else f"[{status.upper()}]"


def natural_order(name: str) -> list[tuple[str, int, str]]:
    """seed2 comes before seed10."""
    return [(text, int(digits or -1), digits) for text, digits in re.findall(r"([^0-9]*)([0-9]{0,30})", name)]


def timestamp(epoch: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(epoch))


def parse_duration(text: str) -> float:
    """Seconds in `90`, `5m` or `1h30m`."""
    units = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
    number = r"\d{1,9}(?:\.\d+)?"
    tidy = text.strip().lower()
    if not re.fullmatch(rf"{number}|(?:{number} ?[smhdw] ?)+", tidy):
        raise Invalid(f"'{text}' is not a duration. Write it like 30s, 5m, 2h or 2d.")
    return sum(float(amount) * units[unit] for amount, unit in re.findall(rf"({number}) ?([smhdw]?)", tidy))


def parse_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,4}) ?x ?(\d{1,4})", text.strip().lower())
    if not found or not all(2 <= int(number) <= 1000 for number in found.groups()):
        raise Invalid(f"'{text}' is not a size. Write COLUMNSxROWS, each from 2 to 1000, such as 200x50.")
    return int(found[1]), int(found[2])


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
