"""A lasting link to a node: channels that are opened again whenever they are lost."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, Unreachable
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport.channel import SHELL, Channel
from nx.fleet import NAMED_NODE_SECONDS, Answers, Fleet
from nx.listing import node_error, node_failed
from nx.reaching import Route

T = TypeVar("T")

LONGEST_PAUSE = 5
MUTE_CHANNELS = 4  # in a row, on a node that answers plays, before it counts as a fault of the node's


class ReconnectFailed(Unreachable):
    """Not just a lost channel: a new connection has failed too."""


class Link:
    def __init__(self, fleet: Fleet, name: str, route: Route | None) -> None:
        self.name = name
        self.closed = threading.Event()
        self._fleet, self._route = fleet, route
        self._channels: set[Channel] = set()
        self._lock = threading.Lock()

    def persist(
        self,
        work: Callable[[Node], T],
        on_loss: Callable[[Unreachable], None] = lambda _: None,
        patience: float | None = None,
    ) -> T:
        """Do the work on a channel of its own, and call it again after each loss. It gives up when nothing has been
        heard for `patience`."""
        lost_since, pause, mute, away = None, 0.0, 0, False
        while True:
            channel = None
            try:
                route = self.route() if lost_since is None else self._reroute()
                with self._channel(route) as channel:
                    return work(Node(self.name, channel, route.settings))
            except Unreachable as error:
                if self.closed.is_set():
                    raise
                answered = bool(channel and channel.has_answered)
                mute = mute + 1 if channel and not answered else 0
                if mute >= MUTE_CHANNELS:
                    raise NexusError(f"{self.name} runs commands, but keeps no channel open: {error}") from None
                if answered or lost_since is None:
                    lost_since, pause, away = time.monotonic(), 0.0, isinstance(error, ReconnectFailed)
                    on_loss(error)
                elif isinstance(error, ReconnectFailed) and not away:
                    away = True
                    on_loss(error)
                if patience is not None and time.monotonic() - lost_since > patience:
                    raise
                if self.closed.wait(pause):
                    raise
                pause = min(2 * pause + 0.25, LONGEST_PAUSE)

    def once(self, work: Callable[[Node], T]) -> T:
        route = self.route()
        with self._channel(route) as channel:
            return work(Node(self.name, channel, route.settings))

    def route(self) -> Route:
        return self._route or self._reroute()

    def close(self) -> None:
        self.closed.set()
        for channel in list(self._channels):
            channel.interrupt()

    @contextlib.contextmanager
    def _channel(self, route: Route) -> Iterator[Channel]:
        with contextlib.closing(Channel(route.reach.argv(SHELL, terminal=False), NAMED_NODE_SECONDS)) as channel:
            self._channels.add(channel)
            try:
                if self.closed.is_set():
                    raise Unreachable("the connection was closed")
                yield channel
            finally:
                self._channels.discard(channel)

    def _reroute(self) -> Route:
        """A play, because it says why a node is away, and replaces an ssh master that has frozen."""
        with self._lock:
            result = self._fleet.ask_named("list", [self.name], reach=True)[self.name]
        if node_failed(result):
            raise ReconnectFailed(str(node_error(self.name, result)))
        self._route = Route.of(result)
        return self._route


@contextlib.contextmanager
def links(fleet: Fleet, answers: Answers) -> Iterator[dict[str, Link]]:
    """A link for each node of a play with `reach=True`. None connects before it is used."""
    made = {
        node: Link(fleet, node, Route.of(result) if "reach" in result else None) for node, result in answers.items()
    }
    try:
        yield made
    finally:
        for link in made.values():
            link.close()
