"""A lasting link to a node: channels that are opened again whenever they are lost."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from ansible_collections.nexus.fleet.plugins.module_utils.errors import LoginRefused, ReplyLost, Unreachable, from_data
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport.channel_shell import ChannelShell
from nx.engine.play import Result
from nx.fleet import Answers, Fleet
from nx.listing import node_failed
from nx.live.endpoint import Endpoint

T = TypeVar("T")

LONGEST_PAUSE = 5
REFUSED_PAUSE = 120  # sshd shuts out an address that keeps failing to log in


class Link:
    def __init__(self, fleet: Fleet, name: str, answer: Result) -> None:
        """`answer` is the node's in a play with `with_endpoint=True`."""
        self.name = name
        self.closed = threading.Event()
        self._fleet, self._endpoint = fleet, Endpoint.of(answer) if "ssh_command" in answer else None
        error = from_data(answer) if node_failed(answer) else None
        self._refusal = error if isinstance(error, LoginRefused) else None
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
                endpoint = self.endpoint() if lost_since is None else self._reroute()
                with self._shell(endpoint) as shell:
                    return work(Node(self.name, shell, endpoint.settings))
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
        endpoint = self.endpoint()
        with self._shell(endpoint) as shell:
            return work(Node(self.name, shell, endpoint.settings))

    def endpoint(self) -> Endpoint:
        return self._endpoint or self._reroute()

    def close(self) -> None:
        self.closed.set()
        for shell in list(self._shells):
            shell.interrupt()

    @contextlib.contextmanager
    def _shell(self, endpoint: Endpoint) -> Iterator[ChannelShell]:
        self._shells.add(shell := ChannelShell(self.name, endpoint.command))
        try:
            if self.closed.is_set():
                shell.interrupt()
            yield shell
        finally:
            self._shells.discard(shell)

    def _reroute(self) -> Endpoint:
        """The node's address may have changed. This play contacts it only where Ansible has to log in for us."""
        result = self._fleet.ask_named("nodes", [self.name], gather=[], with_endpoint=True)[self.name]
        if not node_failed(result) and result["ssh_command"]["needs_plugin"]:
            result = self._fleet.ask_named("nodes", [self.name], gather=["account"], with_endpoint=True)[self.name]
        if node_failed(result):
            error = from_data(result)
            raise error if isinstance(error, Unreachable) else Unreachable(str(error))
        self._endpoint = Endpoint.of(result)
        return self._endpoint


def is_away(error: Unreachable) -> bool:
    """Not just a lost channel: a new connection has failed."""
    return not isinstance(error, ReplyLost)


@contextlib.contextmanager
def links(fleet: Fleet, answers: Answers) -> Iterator[dict[str, Link]]:
    """A link for each node of a play with `with_endpoint=True`. None connects before it is used."""
    made = {node: Link(fleet, node, result) for node, result in answers.items()}
    try:
        yield made
    finally:
        for link in made.values():
            link.close()
