"""Looking at every node again whenever something there has changed. An idle fleet costs next to nothing."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, ReplyLost, Unreachable
from ansible_collections.nexus.fleet.plugins.module_utils.mux.tmux.pulse import pulse
from ansible_collections.nexus.fleet.plugins.module_utils.mux.tmux.server import Server
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from nx.live.channel import Channel
from nx.live.link import Away, Link

T = TypeVar("T")

HEARTBEAT_SECONDS = 5  # no control client is attached, so a lost link holds up no job
ACTIVITY_STEP = 1.0  # tmux notes the time of output in whole seconds
LOOK_ANYWAY_SECONDS = 30  # for what changes without output, such as a hook's mark growing old


def monitor(
    links: dict[str, Link], look: Callable[[Node], T], every: float, idle: float | None = None
) -> Iterator[tuple[str, T | NexusError] | None]:
    """Each node's latest view or error, for ever; and None whenever `idle` seconds pass without one."""
    views: queue.SimpleQueue[tuple[str, T | Exception]] = queue.SimpleQueue()

    def attend(link: Link) -> None:
        def show(view: T | Exception) -> None:
            views.put((link.name, view))

        def on_loss(error: Unreachable) -> None:
            if isinstance(error, Away):  # a link that comes straight back is no news
                show(error)

        try:
            link.persist(lambda node, channel: _look_on_change(node, channel, look, show, every), on_loss, None)
        except Exception as error:
            show(error)

    for link in links.values():
        threading.Thread(target=attend, args=(link,), daemon=True).start()
    while True:
        try:
            node, view = views.get(timeout=idle)
        except queue.Empty:
            yield None
            continue
        if isinstance(view, Exception) and not isinstance(view, NexusError):
            raise view
        yield node, view


def _look_on_change(
    node: Node, channel: Channel, look: Callable[[Node], T], show: Callable[[T | Exception], None], every: float
) -> None:
    changed = threading.Event()

    def listen() -> None:
        try:
            for _ in channel.stream(pulse(Server.of(node.settings), every)):
                changed.set()
        except Unreachable:
            pass
        channel.close(ReplyLost("the connection was lost"))
        changed.set()

    threading.Thread(target=listen, daemon=True).start()
    unsettled_until = time.monotonic() + ACTIVITY_STEP
    while True:
        started = time.monotonic()
        try:
            show(look(node))
        except Unreachable as error:
            channel.close(ReplyLost(str(error)))
            raise
        except NexusError as error:
            show(error)
        # More output within the same second changes nothing that the pulse can see.
        if changed.wait(every if started < unsettled_until else LOOK_ANYWAY_SECONDS):
            changed.clear()
            unsettled_until = time.monotonic() + ACTIVITY_STEP
