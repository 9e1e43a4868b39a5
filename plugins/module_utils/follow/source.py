"""What a follower needs from a multiplexer, and what it gets from its readers."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Protocol, Union

from ..jobs.state import Pane, ServerState
from ..shell import Plan

QUEUE_CHANGES = "queue/changes"


@dataclass(frozen=True)
class Position:
    """Where a pane's output stands."""

    signature: str
    history: int  # rows
    row: int  # of the cursor, on the screen
    column: int
    activity: int  # the second in which its window last printed
    alone: bool  # in that window


@dataclass(frozen=True)
class Look:
    checksum: str
    panes: dict[str, Position]
    segments: dict[tuple[str, str], list[tuple[int, int]]]  # of each job and stream: offset and size, in order
    queue: int = 0  # grows when the queue changes, if QUEUE_CHANGES was looked at


@dataclass(frozen=True)
class Scrollback:
    """The end of a pane's history, and its screen, with wrapped lines joined."""

    lines: list[str]
    finished: int  # how many of them lie above the cursor
    painted: list[str]  # what a full-screen program shows
    first_row: int  # of the first line, counted from the top of the history
    history: int
    trimmed: bool  # the history is full, so its rows may have moved
    width: int


class Source(Protocol):
    def state(self, jobs: Collection[str] = (), history: bool = False) -> Plan[ServerState]:
        """With the records of those `jobs` too, or with all."""

    def look(
        self, files: Sequence[str], seen: str = "", pause: float = 0, count: int = 1, quiet_server: str = ""
    ) -> Plan[Look | None]:
        """At the panes and at these globs of records, up to `count` times. None if it stays as it was `seen`.

        A `quiet_server` has been silent for a while, and the files cannot change unless its panes do.
        """

    def scrollback(self, server: str, pane: str, rows: int | None, color: bool) -> Plan[Scrollback]:
        """With so many rows of history, or with all."""

    def echoes(self, pane: Pane) -> Plan[int | None]:
        """How often text that is typed now will show. None at a shell's prompt, which may repaint it."""


@dataclass(frozen=True)
class Text:
    lines: list[str]
    partial: str = ""  # the line that is still being written
    # For matching: each of the above, and each redraw of one, in order. Only a reader that is asked to fills it.
    versions: list[str] = field(default_factory=list)
    first_line_end: int = 0  # how many of the versions belong to the first of the lines


@dataclass(frozen=True)
class Bytes:
    stream: str
    data: bytes


@dataclass(frozen=True)
class Gap:
    why: str


@dataclass(frozen=True)
class Ended:
    how: str  # exited, killed, lost or vanished
    exit_code: int | None = None


Item = Union[Text, Bytes, Gap, Ended]


class Reader:
    """Of one pane's output. It moves on only when a reply has arrived, so a lost link loses nothing."""

    files: tuple[str, ...] = ()  # the globs that it needs in each look

    def __init__(self) -> None:
        self.items: list[Item] = []

    def plan(self, look: Look) -> tuple[Plan[None], int] | None:
        """The next read, and about how many bytes it gives. None if there is nothing new."""
        raise NotImplementedError

    def is_behind(self, look: Look) -> bool:
        raise NotImplementedError

    def finish(self) -> None:
        """Nothing more will come."""
