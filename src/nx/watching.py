"""The fleet's events, found by comparing each view of a node with the one before."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, NotInstalled
from ansible_collections.nexus.fleet.plugins.module_utils.model import Condition, PaneView, timestamp
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import DEFAULT, multiplexer
from ansible_collections.nexus.fleet.plugins.plugin_utils.agent_states import observe, rules
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import State
from nx.glance import Glance, glances
from nx.live.link import Link
from nx.live.monitor import monitor

LOOK_SECONDS = 1


@dataclass(frozen=True)
class Event:
    event: str  # started, exited, removed, agent, matched, quiet, node-lost or node-back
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


class Watch:
    def __init__(self, links: dict[str, Link], pattern: str | None, quiet: float | None) -> None:
        self._links, self._pattern, self._quiet = links, pattern, quiet
        self._known: dict[str, dict[str, Glance]] = {}
        self._lost: set[str] = set()
        self._heard: dict[tuple[str, str], float] = {}  # when each session last printed, until it is reported quiet
        self._matches: queue.SimpleQueue[Event] = queue.SimpleQueue()

    def events(self, on_ready: Callable[[], None]) -> Iterator[Event]:
        """`on_ready` is called once every node has been seen or found unreachable."""
        agents, unseen = rules(), set(self._links)
        idle = 0.25 if self._pattern or self._quiet else None
        for update in monitor(self._links, lambda node: observe(node, DEFAULT), LOOK_SECONDS, idle):
            if update:
                node, view = update
                views: list[PaneView] | NexusError = [] if isinstance(view, NotInstalled) else view
                yield from (
                    self._lose(node, views)
                    if isinstance(views, NexusError)
                    else self._see(node, glances(views, agents))
                )
                if unseen == {node}:
                    on_ready()
                unseen.discard(node)
            while not self._matches.empty():
                yield self._matches.get()
            yield from self._silences()

    def _lose(self, node: str, error: NexusError) -> Iterator[Event]:
        if node not in self._lost:
            self._lost.add(node)
            yield Event(
                "node-lost", node, None, f"is unreachable: {str(error).removeprefix(f'{node} is unreachable: ')}"
            )

    def _see(self, node: str, found: list[Glance]) -> Iterator[Event]:
        if node in self._lost:
            self._lost.remove(node)
            yield Event("node-back", node, None, "is back")
        first, before = node not in self._known, self._known.get(node, {})
        self._known[node] = now = {glance.key: glance for glance in found}
        for key, gone in before.items():
            if key not in now:
                self._heard.pop((node, key), None)
                yield Event("removed", node, gone.name, "was removed")
        for key, glance in now.items():
            yield from self._changes(node, before.get(key), glance, first)

    def _changes(self, node: str, old: Glance | None, new: Glance, first: bool) -> Iterator[Event]:
        """At the first look, only an agent that already needs help is news."""
        started = old is None or (old.exited and not new.exited)
        if started and not first:
            yield Event("started", node, new.name, "started")
        if started and self._pattern and not (first and new.exited):
            threading.Thread(target=self._match, args=(node, new.name, first), daemon=True).start()
        if new.exited:
            self._heard.pop((node, new.key), None)
            if not first and not (old and old.exited):
                code = new.exit_code
                yield Event(
                    "exited",
                    node,
                    new.name,
                    f"exited {'?' if code is None else code}",
                    code != 0,
                    facts={"exit_code": code},
                )
        elif old is None or (old.last_output, old.lines) != (new.last_output, new.lines):
            self._heard[node, new.key] = time.monotonic()
        earlier = {agent.pane: (agent.state, agent.question) for agent in old.agents} if old else {}
        for agent in new.agents:
            urgent = agent.state in (State.BLOCKED, State.OVER_LIMIT)
            # Somebody who types is there already, and an agent that has just begun has not drawn anything.
            news = agent.state != State.USER_TYPING and (agent.state != State.UNKNOWN or agent.pane in earlier)
            if news and earlier.get(agent.pane) != (agent.state, agent.question) and (urgent or not first):
                facts = {"agent": agent.agent, "state": agent.state, "pane": agent.pane}
                yield Event("agent", node, new.name, f"is {agent.state}", urgent, agent.detail, facts)

    def _silences(self) -> Iterator[Event]:
        for (node, key), heard in list(self._heard.items()):
            if self._quiet and node not in self._lost and time.monotonic() - heard >= self._quiet + LOOK_SECONDS:
                del self._heard[node, key]
                yield Event("quiet", node, self._known[node][key].name, f"has been quiet for {self._quiet:g} s")

    def _match(self, node: str, name: str, only_new: bool) -> None:
        """Until the session ends. Lines that match within one round trip of each other make one event."""
        while True:
            condition = Condition(self._pattern or "", typed="" if only_new else None)
            try:
                waited = self._links[node].persist(
                    lambda on, _: on.run(multiplexer(on.settings, DEFAULT).wait(name, condition)),  # noqa: B023
                    lambda _: None,
                    None,
                )
            except NexusError:
                return
            self._matches.put(Event("matched", node, name, "printed a matching line", content=waited.line or ""))
            only_new = True
