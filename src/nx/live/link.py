"""A lasting link to a node: its channel, opened again whenever it is lost."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Unreachable
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from nx.fleet import Answers, Fleet
from nx.listing import node_error, node_failed
from nx.live.channel import Channel
from nx.reaching import Route

T = TypeVar("T")

LONGEST_PAUSE = 5


class Away(Unreachable):
    """Not just a lost channel: a new connection has failed too."""


class Link:
    def __init__(self, fleet: Fleet, name: str, route: Route | None, heartbeat: float) -> None:
        self.name = name
        self._fleet, self._route, self._heartbeat = fleet, route, heartbeat
        self._node: Node | None = None
        self._channel: Channel | None = None
        self._lock = threading.Lock()
        self._failure: tuple[float, Unreachable] | None = None
        self.closed = threading.Event()

    def connect(self) -> tuple[Node, Channel]:
        """The node, with the channel as its shell."""
        with self._lock:
            if not (self._node and self._channel) or self._channel.lost:
                route = self._route = (not self._channel and self._route) or self._reroute()
                if self.closed.is_set():
                    raise Unreachable("the connection was closed")
                self._channel = Channel(route.reach, self._heartbeat)
                self._node = Node(self.name, self._channel, route.settings)
            return self._node, self._channel

    def persist(
        self, work: Callable[[Node, Channel], T], on_loss: Callable[[Unreachable], None], patience: float | None
    ) -> T:
        """Do the work, from its start again after each loss. Give up when the node stays away for `patience`."""
        lost_since, pause, away = None, 0.0, False
        while True:
            try:
                node, channel = self.connect()
                lost_since, started, away = None, time.monotonic(), False
                try:
                    return work(node, channel)
                finally:
                    pause = 0.0 if time.monotonic() - started > LONGEST_PAUSE else pause
            except Unreachable as error:
                if self.closed.is_set():
                    raise
                if lost_since is None or away != isinstance(error, Away):
                    lost_since, away = lost_since or time.monotonic(), isinstance(error, Away)
                    on_loss(error)
                elif patience is not None and time.monotonic() - lost_since > patience:
                    raise
                if self.closed.wait(pause):
                    raise
                pause = min(2 * pause + 0.25, LONGEST_PAUSE)

    def route(self) -> Route:
        return self._route or self._reroute()

    def close(self) -> None:
        self.closed.set()
        if self._channel:
            self._channel.close()

    def _reroute(self) -> Route:
        """A play, because it says why a node is away, and replaces an ssh master that has frozen."""
        if self._failure and time.monotonic() - self._failure[0] < 0.25:  # another session's thread has just asked
            raise self._failure[1]
        result = self._fleet.ask_named("list", [self.name], reach=True)[self.name]
        if node_failed(result):
            self._failure = time.monotonic(), Away(str(node_error(self.name, result)))
            raise self._failure[1]
        return Route.of(result)


@contextlib.contextmanager
def links(fleet: Fleet, answers: Answers, heartbeat: float = 1) -> Iterator[dict[str, Link]]:
    """A link for each node of a play with `reach=True`. None connects before it is used."""
    routes = {node: Route.of(result) if "reach" in result else None for node, result in answers.items()}
    made = {node: Link(fleet, node, route, heartbeat) for node, route in routes.items()}
    try:
        yield made
    finally:
        for link in made.values():
            link.close()
