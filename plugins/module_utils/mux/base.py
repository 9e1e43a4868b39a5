"""What a multiplexer offers. It plans scripts and parses replies. What takes several round trips is given the node."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar, Union

from ..errors import NexusError, Unsupported
from ..follow.source import Source
from ..jobs.state import ServerState
from ..jobs.stop import Stop
from ..model import Capture, Created, Existing, Launch, Match, PaneView, Search, Session, Start
from ..node import Node
from ..shell import Plan

T = TypeVar("T")
Listings = dict[str, Union[list[Session], NexusError]]  # by multiplexer
BySession = Mapping[str, Union[T, NexusError]]  # by session


class Multiplexer(ABC):
    """A plan aimed at a name raises NotFound unless a session has exactly that name."""

    name: str  # as addresses and `nexus_muxes` spell it

    @abstractmethod
    def list_sessions(self, history: bool = False) -> Plan[list[Session]]:
        """With `history`, also the jobs that were removed."""

    @abstractmethod
    def find(self, name: str) -> Plan[None]:
        """Only look the session up: this is the check mode of the plans that change one."""

    @abstractmethod
    def create(
        self, node: Node, names: Sequence[str], launch: Launch, start: Start, check: bool
    ) -> BySession[Created | None]:
        """None where the name is taken."""

    @abstractmethod
    def capture(self, name: str, rows: int, color: bool) -> Plan[Capture]:
        """The screen and at least `rows` rows of history; with 0, all of it."""

    @abstractmethod
    def send_text(self, name: str, text: str, enter: bool) -> Plan[None]: ...

    @abstractmethod
    def send_keys(self, name: str, keys: Sequence[str]) -> Plan[None]: ...

    @abstractmethod
    def kill(self, node: Node, names: Sequence[str], stop: Stop, check: bool) -> BySession[None]: ...

    @abstractmethod
    def attach(self, name: str, read_only: bool) -> str:
        """A script for a terminal."""

    def existing(self, node: Node) -> dict[str, Existing]:
        """Each session, by name, with how it was started."""
        return {session.name: Existing(session) for session in node.run(self.list_sessions())}

    def list_siblings(self, listed: Collection[str]) -> Plan[Listings] | None:
        """The sessions of the program's other servers, if it has such, but for the `listed` ones."""
        return None

    def switch_to(self, name: str, otherwise: str) -> str:
        """A script for a caller inside tmux: it moves their client to the session if it can, or runs `otherwise`."""
        return otherwise

    def reap(self, node: Node, sessions: Sequence[Session]) -> BySession[bool]:
        """Remove each listed session if it is still that session, and has still ended."""
        raise self.cannot("remove exited sessions")

    def reap_if_succeeded(self, name: str, seen: ServerState) -> Plan[None]:
        """For a follower that has just seen the session end."""
        raise self.cannot("remove exited sessions")

    def restart(
        self, node: Node, names: Sequence[str], stop: Stop, variables: Mapping[str, str], check: bool
    ) -> BySession[bool]:
        raise self.cannot("restart a session")

    def rename(self, node: Node, old: str, new: str, check: bool) -> None:
        raise self.cannot("rename a session")

    def source(self, what: str) -> Source:
        """For following sessions. `what` the caller wants to do goes into a refusal."""
        raise self.cannot(what)

    def screen(self, name: str, color: bool) -> Plan[list[str]]:
        """Without the history."""
        raise self.cannot("show a screen alone")

    def search(self, search: Search) -> Plan[list[Match]]:
        raise self.cannot("search its sessions")

    def observe(self, name: str = "") -> Plan[list[PaneView]]:
        """Every pane, or at least those of that name."""
        raise self.cannot("show what its panes run")

    def type_if_shown(self, name: str, shown: Sequence[str], text: str, keys: Sequence[str]) -> Plan[bool]:
        """The text as one paste, and then the keys. The node first sees that the pane still has those rows."""
        raise self.cannot("type to a coding agent")

    def cannot(self, what: str) -> Unsupported:
        return Unsupported(f"{self.name} cannot {what}.")
