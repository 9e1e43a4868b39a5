"""What the dashboard shows, kept fresh by two threads for each node. An idle fleet costs next to nothing."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, Unreachable
from ansible_collections.nexus.fleet.plugins.module_utils.follow.source import QUEUE_CHANGES
from ansible_collections.nexus.fleet.plugins.module_utils.model import WAITING_SECONDS, Session, Target
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import DEFAULT, nexus_server
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from ansible_collections.nexus.fleet.plugins.module_utils.operations.capture import capture
from ansible_collections.nexus.fleet.plugins.module_utils.operations.listing import list_each
from nx.address import Address
from nx.live.link import Link, is_away

LOOK_SECONDS, LOOKS = 0.5, 8
SETTLE_SECONDS = (1, WAITING_SECONDS + 1)  # after a change: for more output within its second, and for a question
ANYWAY_SECONDS, RETRY_SECONDS = 30, 5


@dataclass(frozen=True)
class NodeNews:
    sessions: Sequence[Session] = ()
    problem: str = ""
    place: str = ""
    time: float = field(default_factory=time.monotonic)


class Feed:
    def __init__(self, links: Mapping[str, Link]) -> None:
        self.nodes: dict[str, NodeNews | None] = dict.fromkeys(links)  # None until it has answered
        self.screens: dict[Address, list[str]] = {}
        self.on_news: Callable[[], object] = lambda: None
        self.is_shown = threading.Event()  # what can wait does so until the first rows are on the screen
        self._wanted: tuple[Sequence[Address], int] = ((), 0)
        self._stale = {node: threading.Event() for node in links}
        for link in links.values():
            for work in (self._list, self._read_screens):
                threading.Thread(target=work, args=(link,), daemon=True).start()

    def want(self, addresses: Sequence[Address], lines: int) -> None:
        """The screens to keep fresh."""
        if (addresses, lines) != self._wanted:
            self._wanted = (addresses, lines)
            for address in addresses:
                self._stale[address.node].set()

    def _tell(self, node: str, news: NodeNews) -> None:
        self.nodes[node] = news
        self._stale[node].set()
        self.on_news()

    def _list(self, link: Link) -> None:
        def on_loss(error: Unreachable) -> None:
            if is_away(error):  # a link that comes straight back is no news
                self._tell(link.name, NodeNews(problem=str(error)))

        while not link.closed.is_set():
            try:
                link.persist(self._follow, on_loss)
            except NexusError as error:
                self._tell(link.name, NodeNews(problem=str(error)))
                link.closed.wait(RETRY_SECONDS)

    def _follow(self, node: Node) -> None:
        if not self.is_shown.is_set():
            found = list_each(node, activity=True)
            self._tell(node.name, NodeNews(found.sessions, place=found.place))
            self.is_shown.wait(2)
        from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.in_sessions import with_agents

        source, seen, due = nexus_server(node.settings).source("show its sessions"), "", [0.0]
        while True:
            looks = max(1, min(LOOKS, int((due[0] - time.monotonic()) / LOOK_SECONDS + 1)))
            look = node.run(source.look([QUEUE_CHANGES], seen, LOOK_SECONDS if seen else 0, looks))
            now = time.monotonic()
            if look:
                seen, due = look.checksum, [now + seconds for seconds in SETTLE_SECONDS]
            elif now < due[0]:
                continue
            due = [moment for moment in due if moment > now] or [now + ANYWAY_SECONDS]
            found = list_each(node, activity=True)
            problem = "; ".join(f"{mux}: {error}" for mux, error in found.failed.items())
            self._tell(node.name, NodeNews(with_agents(node, found.sessions), problem, found.place))
            # A node with a thousand busy sessions must not spend its time on us.
            time.sleep(min(3 * (time.monotonic() - now), RETRY_SECONDS))

    def _read_screens(self, link: Link) -> None:
        while self._stale[link.name].wait() and not link.closed.is_set():
            self._stale[link.name].clear()
            addresses, lines = self._wanted
            if not (own := [each for each in addresses if each.node == link.name]):
                continue
            try:
                read = link.once(partial(_screens, own, lines))
            except NexusError as error:
                read = {address: [str(error)] for address in own}
            if any(self.screens.get(address) != screen for address, screen in read.items()):
                self.screens.update(read)
                self.on_news()


def _screens(addresses: Sequence[Address], lines: int, node: Node) -> dict[Address, list[str]]:
    screens = {}
    for color in (True, False):
        targets = [Target(each.name, each.mux) for each in addresses if each.mux.startswith(DEFAULT) == color]
        read = capture(node, targets, lines, color)
        found = {target: page.lines or page.missing for target, page in read.done.items()}
        for target, screen in (found | {target: [str(error)] for target, error in read.failed.items()}).items():
            screens[Address(node.name, target.name, target.mux)] = screen
    return screens
