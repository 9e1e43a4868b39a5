"""Looking at a server's panes again whenever something there has changed. An idle fleet costs next to nothing."""

import queue
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, Unreachable
from ansible_collections.nexus.fleet.plugins.module_utils.follow.matches import Matches
from ansible_collections.nexus.fleet.plugins.module_utils.follow.news import LONGEST_SCRIPT, News
from ansible_collections.nexus.fleet.plugins.module_utils.follow.scrollback_reader import ACTIVITY_STEP
from ansible_collections.nexus.fleet.plugins.module_utils.jobs.record import Record
from ansible_collections.nexus.fleet.plugins.module_utils.model import PaneView
from ansible_collections.nexus.fleet.plugins.module_utils.mux.base import Multiplexer
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import multiplexer
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from nx.live.link import Link, is_away

LOOK_ANYWAY_SECONDS = 30  # for what changes without output, such as a hook's mark growing old
RETRY_SECONDS = 5


@dataclass(frozen=True)
class View:
    panes: list[PaneView]
    matches: list[tuple[str, str]] = field(default_factory=list)  # each session and its line
    gone: dict[str, Record] = field(default_factory=dict)  # the jobs whose panes have gone since the view before


@dataclass(frozen=True)
class Update:
    node: str
    mux: str
    view: View | NexusError


def monitor(
    links: Mapping[str, Link],
    servers: Sequence[tuple[str, str]],
    every: float,
    idle: float | None = None,
    pattern: str | None = None,
) -> Iterator[Update | None]:
    """The latest of each node and multiplexer, for ever; and None whenever `idle` seconds pass without one."""
    updates: queue.SimpleQueue[Update | Exception] = queue.SimpleQueue()

    def attend(link: Link, mux: str) -> None:
        watcher: _Watcher | None = None

        def work(node: Node) -> None:
            nonlocal watcher
            watcher = watcher or _Watcher(multiplexer(node.settings, mux), every, pattern)
            watcher.look_soon()
            while True:
                if view := watcher.step(node):
                    updates.put(Update(link.name, mux, view))

        def on_loss(error: Unreachable) -> None:
            if is_away(error):  # a link that comes straight back is no news
                updates.put(Update(link.name, mux, error))

        while not link.closed.is_set():
            try:
                link.persist(work, on_loss)
            except Exception as error:
                updates.put(Update(link.name, mux, error) if isinstance(error, NexusError) else error)
                link.closed.wait(RETRY_SECONDS)

    for node, mux in servers:
        threading.Thread(target=attend, args=(links[node], mux), daemon=True).start()
    while True:
        try:
            update = updates.get(timeout=idle)
        except queue.Empty:
            yield None
            continue
        if isinstance(update, Exception):
            raise update
        yield update


class _Watcher:
    def __init__(self, mux: Multiplexer, every: float, pattern: str | None) -> None:
        self._mux, self._source = mux, mux.source("show what its panes run")
        self._news: News[str] = News(self._source, pause=every)
        self._matches = Matches(self._news, pattern) if pattern else None
        self._every = every
        self._seen: str | None = None
        self._jobs: set[str] = set()
        self._due = self._unsettled_until = 0.0

    def look_soon(self) -> None:
        self._due = 0

    def step(self, node: Node) -> View | None:
        news, now = self._news, time.monotonic()
        if self._seen is None:
            news.refresh(node)
        else:
            found = news.next(node, max(0, min(LONGEST_SCRIPT, self._due - now)))
            if self._matches:
                self._matches.take(found)
        if self._matches:
            self._matches.follow_new_panes(node)
        changed, now = news.look.checksum != self._seen, time.monotonic()
        if not (changed or now >= self._due - 0.05 or (self._matches and self._matches.found)):
            return None
        panes = node.run(self._mux.observe())
        jobs = {pane.job for pane in panes if pane.job}
        gone = node.run(self._source.state(self._jobs - jobs)).records if self._jobs - jobs else {}
        # More output within the same second changes nothing that a look can see.
        self._unsettled_until = now + ACTIVITY_STEP if changed else self._unsettled_until
        self._due = now + (self._every if now < self._unsettled_until else LOOK_ANYWAY_SECONDS)
        self._seen, self._jobs = news.look.checksum, jobs
        return View(panes, self._matches.pop() if self._matches else [], gone)
