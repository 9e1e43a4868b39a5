"""Waiting for sessions. The node waits; here we only keep the link up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, Unreachable
from ansible_collections.nexus.fleet.plugins.module_utils.model import WATCHING, Condition, Waited
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import multiplexer
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from ansible_collections.nexus.fleet.plugins.module_utils.shell import Output
from nx import output
from nx.address import Address
from nx.live.channel import Channel
from nx.live.link import Link
from nx.live.threads import as_they_end

PATIENCE_SECONDS = 60


def wait(
    links: dict[str, Link], addresses: Sequence[Address], condition: Condition
) -> Iterator[tuple[Address, Waited | NexusError]]:
    """The time limit is kept here, so that it also holds while a node is away."""

    def one(address: Address) -> Waited:
        def attempt(node: Node, _: Channel) -> Waited:
            return node.run(multiplexer(node.settings, address.mux).wait(address.name, replace(condition, timeout=0)))

        def say_lost(error: Unreachable) -> None:
            output.note(f"{address}: {error}; reconnecting")

        return links[address.node].persist(attempt, say_lost, PATIENCE_SECONDS)

    return as_they_end(one, addresses, condition.timeout or None)


def wait_for_answer(link: Link, address: Address, condition: Condition, send: Callable[[], None]) -> Waited:
    """Call `send` once the node is watching. There is no second attempt, which could miss the answer."""
    node, channel = link.connect()
    watching = replace(node, shell=_OnWatching(channel, send))
    return watching.run(multiplexer(node.settings, address.mux).wait(address.name, condition))


class _OnWatching:
    def __init__(self, channel: Channel, call: Callable[[], None]) -> None:
        self._channel, self._call = channel, call

    def run(self, script: str, seconds: float) -> Output:
        seen: list[bytes] = []
        for lines in self._channel.stream(script, seconds):
            if WATCHING.encode() in lines and WATCHING.encode() not in seen:
                self._call()
            seen += lines
        return Output(0, b"\n".join([*seen, b""]).decode(errors="replace"), "")
