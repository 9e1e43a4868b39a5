"""What a multiplexer needs from a live connection to a node, and what it gives to a follower of a session."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol, Union

from .shell import Shell


class Channel(Shell, Protocol):
    def stream(self, script: str) -> Iterator[list[bytes]]:
        """Start a script, and give the lines that it prints as they come. Raises Unreachable if the link is lost."""


@dataclass(frozen=True)
class Scrollback:
    """The lines so far. What comes after continues `partial` at `column`."""

    lines: list[str]
    partial: str = ""
    column: int = 0
    full_screen: bool = False


@dataclass(frozen=True)
class LastWords:
    """The end of the scrollback, from a pane whose stream may have been cut short when it died."""

    lines: list[str]


@dataclass(frozen=True)
class Exited:
    exit_code: int | None


Followed = Union[Scrollback, bytes, LastWords, Exited]


class Follower(Protocol):
    def events(self, channel: Channel, rows: int, color: bool) -> Iterator[Followed]:
        """At least `rows` rows of scrollback (0: all), then the terminal's raw bytes, up to Exited.

        If the events end before that, call this again: it goes on with the same pane, or raises NotFound.
        """
