"""What a server has now, as far as workspaces and snapshots need to know."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..errors import NexusError
from .spec import SessionSpec


@dataclass(frozen=True)
class LivePane:
    id: str
    index: int
    active: bool
    dead: bool
    digest: str  # empty if no workspace made it
    job: str
    command_line: str
    at_prompt: bool
    unrun: str  # if its workspace commands are still to be typed, the name by which that is claimed


@dataclass(frozen=True)
class LiveWindow:
    id: str
    name: str
    active: bool
    key: str  # empty if no workspace made it
    digest: str
    panes: tuple[LivePane, ...]


@dataclass(frozen=True)
class LiveSession:
    id: str
    owner: str
    options: dict[str, str]
    windows: tuple[LiveWindow, ...]
    revision: int  # how often `apply` has changed it

    @property
    def panes(self) -> list[LivePane]:
        return [pane for window in self.windows for pane in window.panes]


@dataclass(frozen=True)
class LiveState:
    server: str = ""
    sessions: dict[str, LiveSession] = field(default_factory=dict)


@dataclass(frozen=True)
class Built:
    """What came of a node's changes."""

    server: str
    errors: dict[str, NexusError]  # by session
    taken: frozenset[str] = frozenset()  # somebody else has just made these
    stale: frozenset[str] = frozenset()  # somebody else has changed these since they were read


@dataclass(frozen=True)
class SessionSnapshot:
    spec: SessionSpec
    directory: str  # these two sum up its active pane
    command: str


@dataclass(frozen=True)
class ServerSnapshot:
    server: str = ""  # empty when there is none
    sessions: tuple[SessionSnapshot, ...] = ()
