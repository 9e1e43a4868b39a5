"""What a multiplexer offers. It plans scripts and parses replies; it never runs anything."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Union

from ..errors import NexusError, Unsupported
from ..model import Capture, Condition, Launch, Match, PaneView, Session, Waited
from ..shell import Plan
from ..streaming import Follower

Listings = dict[str, Union[list[Session], NexusError]]  # by multiplexer


class Multiplexer(ABC):
    """A plan aimed at a name raises NotFound unless a session has exactly that name."""

    name: str  # as addresses and `nexus_muxes` spell it

    @abstractmethod
    def list_sessions(self) -> Plan[list[Session]]: ...

    @abstractmethod
    def find(self, name: str) -> Plan[None]:
        """Only look the session up: this is the check mode of the plans that change one."""

    @abstractmethod
    def create(self, name: str, launch: Launch, check: bool) -> Plan[bool]:
        """False when the name is taken."""

    @abstractmethod
    def capture(self, name: str, rows: int, color: bool) -> Plan[Capture]:
        """The screen and at least `rows` rows of history; with 0, all of it."""

    @abstractmethod
    def send_text(self, name: str, text: str, enter: bool) -> Plan[None]: ...

    @abstractmethod
    def send_keys(self, name: str, keys: Sequence[str]) -> Plan[None]: ...

    @abstractmethod
    def kill(self, name: str) -> Plan[None]: ...

    @abstractmethod
    def attach(self, name: str, read_only: bool) -> str:
        """A script for a terminal."""

    def list_siblings(self, listed: Collection[str]) -> Plan[Listings] | None:
        """The sessions of the program's other servers, if it has such, but for the `listed` ones."""
        return None

    def switch_to(self, name: str, otherwise: str) -> str:
        """A script for a caller inside tmux: it moves their client to the session if it can, or runs `otherwise`."""
        return otherwise

    def reap(self, session: Session) -> Plan[bool]:
        """Remove a listed session if it is still that session, and still exited."""
        raise self.cannot("remove exited sessions")

    def terminate(self, name: str) -> Plan[list[int]]:
        """Send SIGTERM to the session's programs, and return their process ids."""
        raise self.cannot("signal a session's programs")

    def prepare_restart(self, name: str, force: bool) -> Plan[Plan[None]]:
        """Read how the session was started, and return the plan that starts it so again."""
        raise self.cannot("restart a session")

    def wait(self, name: str, condition: Condition) -> Plan[Waited]:
        raise self.cannot("wait for a session")

    def follow(self, name: str) -> Follower:
        raise self.cannot("follow a session's output")

    def search(self, pattern: str, ignore_case: bool) -> Plan[list[Match]]:
        raise self.cannot("search its sessions")

    def observe(self) -> Plan[list[PaneView]]:
        raise self.cannot("show what its panes run")

    def paste(self, name: str, text: str) -> Plan[None]:
        """As one paste, whatever the text is, and with no Enter."""
        raise self.cannot("paste")

    def cannot(self, what: str) -> Unsupported:
        return Unsupported(f"{self.name} cannot {what}.")
