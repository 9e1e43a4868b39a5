"""The fleet's events, found by comparing each view of a node with the one before."""

import contextlib
import queue
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, NotInstalled
from ansible_collections.nexus.fleet.plugins.module_utils.follow.patterns import check_pattern
from ansible_collections.nexus.fleet.plugins.module_utils.model import EXITED, LOST, timestamp, worst_exit_code
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import DEFAULT
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import Agents, State
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.states import rules
from nx.fleet import Fleet
from nx.listing import list_sessions
from nx.live.link import Link, links
from nx.live.monitor import View, monitor
from nx.live.session_view import SessionView, session_views

LOOK_SECONDS = 0.5
OnView = Callable[[str, View | NexusError], None]


@dataclass(frozen=True)
class Event:
    event: str  # docs/agents.md lists them
    node: str
    name: str | None
    message: str
    urgent: bool = False
    content: str = ""  # from the screen
    facts: dict[str, Any] = field(default_factory=dict)
    time: str = field(default_factory=lambda: timestamp(time.time()))

    @property
    def title(self) -> str:
        return f"{self.node}/{self.name} {self.message}" if self.name else f"{self.node} {self.message}"

    def as_json(self) -> dict[str, Any]:
        return {**{key: value for key, value in vars(self).items() if key != "facts"}, **self.facts}


@contextlib.contextmanager
def watch(fleet: Fleet, on: str | None, pattern: str | None, quiet: float | None) -> Iterator["Watch"]:
    if pattern is not None:
        check_pattern(pattern)
    with links(fleet, list_sessions(fleet, [on or "all"], with_endpoint=True).distinct_answers()) as made:
        yield Watch(made, pattern, quiet)


class Watch:
    def __init__(self, links: dict[str, Link], pattern: str | None, quiet: float | None) -> None:
        self.links, self._pattern, self._quiet = links, pattern, quiet
        self._told: queue.SimpleQueue[Event | Exception] = queue.SimpleQueue()
        self._known: dict[str, dict[str, SessionView]] = {}
        self._lost: set[str] = set()
        self._heard: dict[tuple[str, str], float] = {}  # when each session last printed, until it is reported quiet

    def tell(self, event: Event) -> None:
        """From any thread."""
        self._told.put(event)

    def beside(self, work: Callable[[], None]) -> None:
        """On a thread of its own. If that fails, so does the watch."""

        def run() -> None:
            try:
                work()
            except Exception as error:
                self._told.put(error)

        threading.Thread(target=run, daemon=True).start()

    def events(self, on_ready: Callable[[int], None], on_view: OnView | None = None) -> Iterator[Event]:
        """`on_ready` gets the count of nodes, once every one has been seen or found unreachable."""
        agents, unseen = rules(), set(self.links)
        servers = [(node, DEFAULT) for node in self.links]
        for update in monitor(
            self.links, servers, LOOK_SECONDS, 0.25 if self._quiet or on_view else None, self._pattern
        ):
            if update:
                node, view = update.node, View([]) if isinstance(update.view, NotInstalled) else update.view
                yield from self._lose(node, view) if isinstance(view, NexusError) else self._see(node, view, agents)
                if on_view:
                    on_view(node, view)
                if unseen == {node}:
                    on_ready(len(self.links))
                unseen.discard(node)
            yield from self._silences()
            while not self._told.empty():
                if isinstance(told := self._told.get(), Exception):
                    raise told
                yield told

    def _lose(self, node: str, error: NexusError) -> Iterator[Event]:
        if node not in self._lost:
            self._lost.add(node)
            yield Event("node-lost", node, None, f"is unreachable: {error}")

    def _see(self, node: str, view: View, agents: Agents) -> Iterator[Event]:
        if node in self._lost:
            self._lost.remove(node)
            yield Event("node-back", node, None, "is back")
        first, before = node not in self._known, self._known.get(node, {})
        self._known[node] = now = {session.key: session for session in session_views(view.panes, agents)}
        gone = {key: session for key, session in before.items() if key not in now}
        replaced = {session.name for session in now.values()}
        for key in [key for key, session in gone.items() if session.name in replaced]:
            yield from self._going(node, gone.pop(key), view)
        for key, session in now.items() if not first else ():
            if key not in before or (before[key].exited and not session.exited):
                yield Event("started", node, session.name, "started")
        for name, line in view.matches:
            yield Event("matched", node, name, "printed a matching line", content=line)
        for key, session in now.items():
            yield from self._changes(node, before.get(key), session, first)
        for session in gone.values():
            yield from self._going(node, session, view)

    def _going(self, node: str, old: SessionView, view: View) -> Iterator[Event]:
        self._heard.pop((node, old.key), None)
        records = [view.gone[job] for job in old.jobs if job in view.gone]
        if any(record.status == LOST for record in records):
            yield Event("lost", node, old.name, "was lost with its tmux server", urgent=True)
            return
        if records and not old.exited and all(record.status == EXITED for record in records):
            yield _exit(node, old.name, worst_exit_code([record.exit_code for record in records]))
        yield Event("removed", node, old.name, "was removed")

    def _changes(self, node: str, old: SessionView | None, new: SessionView, first: bool) -> Iterator[Event]:
        """At the first look, only an agent that already needs help is news."""
        if new.exited:
            self._heard.pop((node, new.key), None)
            if not first and not (old and old.exited):
                yield _exit(node, new.name, new.exit_code)
        elif old is None or (old.last_output, old.lines) != (new.last_output, new.lines):
            self._heard[node, new.key] = time.monotonic()
        earlier = {agent.pane: (agent.state, agent.question, agent.subject) for agent in old.agents} if old else {}
        for agent in new.agents:
            urgent = agent.state in (State.BLOCKED, State.ERROR, State.OVER_LIMIT)
            # Somebody who types is there already, and an agent that has just begun has not drawn anything.
            news = agent.state not in (State.USER_TYPING, State.STARTING)
            if (
                news
                and earlier.get(agent.pane) != (agent.state, agent.question, agent.subject)
                and (urgent or not first)
            ):
                message = "has failed" if agent.state == State.ERROR else f"is {agent.state}"
                facts = {"agent": agent.agent, "state": agent.state, "pane": agent.pane}
                yield Event("agent", node, new.name, message, urgent, agent.detail, facts)

    def _silences(self) -> Iterator[Event]:
        for (node, key), heard in list(self._heard.items()):
            if self._quiet and node not in self._lost and time.monotonic() - heard >= self._quiet + 2 * LOOK_SECONDS:
                del self._heard[node, key]
                yield Event("quiet", node, self._known[node][key].name, f"has been quiet for {self._quiet:g} s")


def _exit(node: str, name: str, code: int | None) -> Event:
    return Event("exited", node, name, f"exited {'?' if code is None else code}", code != 0, facts={"exit_code": code})
