"""A lasting link to a node: channels that are opened again whenever they are lost."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from ansible_collections.nexus.fleet.plugins.module_utils.errors import LoginRefused, ReplyLost, Unreachable
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport.channel_shell import ChannelShell
from nx.engine.play import Result
from nx.fleet import Answers, Fleet
from nx.listing import node_error, node_failed
from nx.reaching import Route

T = TypeVar("T")

LONGEST_PAUSE = 5
REFUSED_PAUSE = 120  # sshd shuts out an address that keeps failing to log in


class Link:
    def __init__(self, fleet: Fleet, name: str, answer: Result) -> None:
        """`answer` is the node's in a play with `reach=True`."""
        self.name = name
        self.closed = threading.Event()
        self._fleet, self._route = fleet, Route.of(answer) if "reach" in answer else None
        self._refusal = LoginRefused(answer["msg"]) if answer.get("login_refused") else None
        self._refused_until = time.monotonic() + REFUSED_PAUSE if self._refusal else 0
        self._shells: set[ChannelShell] = set()

    def persist(
        self,
        work: Callable[[Node], T],
        on_loss: Callable[[Unreachable], None] = lambda _: None,
        patience: float | None = None,
    ) -> T:
        """Do the work, and call it again after each loss. It gives up when nothing has been heard for `patience`."""
        lost_since, pause, away = None, 0.0, False
        if self._refusal and time.monotonic() < self._refused_until:
            on_loss(self._refusal)
        while True:
            if self.closed.wait(max(pause, self._refused_until - time.monotonic())):
                raise Unreachable("the connection was closed")
            shell, began = None, time.monotonic()
            try:
                route = self.route() if lost_since is None else self._reroute()
                with self._shell(route) as shell:
                    return work(Node(self.name, shell, route.settings))
            except Unreachable as error:
                if self.closed.is_set():
                    raise
                if isinstance(error, LoginRefused):
                    self._refusal, self._refused_until = error, time.monotonic() + REFUSED_PAUSE
                is_news = lost_since is None or bool(shell and shell.has_answered)
                if is_news or (is_away(error) and not away):
                    away = is_away(error)
                    on_loss(error)
                lost_since = time.monotonic() if is_news or lost_since is None else lost_since
                has_lasted = is_news and time.monotonic() - began > LONGEST_PAUSE
                pause = 0 if has_lasted else min(2 * pause + 0.1, LONGEST_PAUSE)
                if patience is not None and max(time.monotonic(), self._refused_until) - lost_since > patience:
                    raise

    def once(self, work: Callable[[Node], T]) -> T:
        route = self.route()
        with self._shell(route) as shell:
            return work(Node(self.name, shell, route.settings))

    def route(self) -> Route:
        return self._route or self._reroute()

    def close(self) -> None:
        self.closed.set()
        for shell in list(self._shells):
            shell.interrupt()

    @contextlib.contextmanager
    def _shell(self, route: Route) -> Iterator[ChannelShell]:
        self._shells.add(shell := ChannelShell(self.name, route.reach))
        try:
            if self.closed.is_set():
                shell.interrupt()
            yield shell
        finally:
            self._shells.discard(shell)

    def _reroute(self) -> Route:
        """The node's address may have changed. This play contacts it only where Ansible has to log in for us."""
        result = self._fleet.ask_named("nodes", [self.name], gather=[], reach=True)[self.name]
        if not node_failed(result) and result["reach"]["needs_plugin"]:
            result = self._fleet.ask_named("nodes", [self.name], gather=["account"], reach=True)[self.name]
        if node_failed(result):
            kind = LoginRefused if result.get("login_refused") else Unreachable
            raise kind(str(node_error(self.name, result)))
        self._route = Route.of(result)
        return self._route


def is_away(error: Unreachable) -> bool:
    """Not just a lost channel: a new connection has failed."""
    return not isinstance(error, ReplyLost)


@contextlib.contextmanager
def links(fleet: Fleet, answers: Answers) -> Iterator[dict[str, Link]]:
    """A link for each node of a play with `reach=True`. None connects before it is used."""
    made = {node: Link(fleet, node, result) for node, result in answers.items()}
    try:
        yield made
    finally:
        for link in made.values():
            link.close()
