"""The pane of one coding agent: looking at it, and typing only while it shows what was seen."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from ...module_utils.errors import Ambiguous, NotFound
from ...module_utils.jobs.state import KnownPane
from ...module_utils.model import Target
from ...module_utils.mux.registry import multiplexer
from ...module_utils.node import Node, succeeded
from ...module_utils.shell import Plan
from .model import Agents
from .states import Sighting, sightings_in


class AgentPane:
    def __init__(self, node: Node, target: Target, agents: Agents) -> None:
        self.node, self.mux, self._agents = node, multiplexer(node.settings, target.mux), agents
        self._name = target.name

    def look(self) -> Sighting:
        return self._after()[1]

    def type(self, shown: Sequence[str], text: str = "", keys: Sequence[str] = ()) -> tuple[bool, Sighting]:
        """Whether the pane still had the rows that were `shown`, and so got it; and how it looks afterwards."""
        [typed], after = self._after(self.mux.type_if_shown(self._name, shown, text, keys))
        return typed, after

    def paste_more(self, pieces: Sequence[str]) -> Sighting:
        return self._after(*(self.mux.type_if_shown(self._name, (), piece, ()) for piece in pieces))[1]

    def until(
        self,
        good: Callable[[Sighting], object],
        seconds: float,
        now: Sighting | None = None,
        longest_pause: float = 0.1,
    ) -> Sighting:
        """The first that is good, or else the last."""
        now, deadline, pause = now or self.look(), time.monotonic() + seconds, 0.002
        while not good(now) and time.monotonic() < deadline:
            time.sleep(pause := min(2 * pause, longest_pause))
            now = self.look()
        return now

    def _after(self, *first: Plan[Any]) -> tuple[list[Any], Sighting]:
        """In one round trip. From the first agent that it sees on, it keeps to that pane."""
        *results, views = map(succeeded, self.node.attempt([*first, self.mux.observe(self._name)]))
        found = sightings_in(views, self._name, self._agents)
        if not found:
            raise NotFound("Session not found")
        view = found[0].view
        address = f"{view.session}:{view.window}.{view.index}"
        if len(found) > 1:
            raise Ambiguous(f"It holds several agents. Name a pane, such as {address}")
        if found[0].seen.agent:
            self._name = KnownPane(address)
        return results, found[0]
