"""The agents that a watch has last seen, for its other threads."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, Unreachable
from ansible_collections.nexus.fleet.plugins.module_utils.jobs.state import KnownPane
from ansible_collections.nexus.fleet.plugins.module_utils.model import LOST, Target
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents import transcripts
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import Agents
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.pane import AgentPane
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.states import Sighting, sight
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.transcripts import Transcript
from nx.live.monitor import View


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True)
class Watched:
    node: str
    sighting: Sighting

    @cached_property
    def key(self) -> str:
        """It outlasts a restart and a new name, and is not that of a later session."""
        view = self.sighting.view
        return digest(self.node, view.job or (view.session_key, view.id))

    @property
    def name(self) -> str:
        return self.sighting.view.session

    @property
    def pane_name(self) -> KnownPane:
        view = self.sighting.view
        return KnownPane(f"{view.session}:{view.window}.{view.index}")

    def again(self, node: Node, agents: Agents) -> tuple[AgentPane, "Watched"]:
        """As it is now."""
        pane = AgentPane(node, Target(self.pane_name, self.sighting.view.mux), agents)
        if (now := Watched(self.node, pane.look())).key != self.key:
            raise NexusError("Another session has taken its name")
        return pane, now

    def conversation_end(self, node: Node) -> Transcript:
        """Empty if it cannot be read."""
        try:
            return node.run(transcripts.reading(node, self.sighting, only_last=True))
        except Unreachable:
            raise
        except NexusError:
            return Transcript(None, [])


class Roster:
    def __init__(self, agents: Agents) -> None:
        self.agents = agents
        self.removed: set[str] = set()  # the keys of those whose sessions somebody has ended
        self._nodes: dict[str, dict[str, Watched]] = {}
        self._away: set[str] = set()
        self._answered: set[str] = set()

    @property
    def watched(self) -> dict[str, Watched]:
        """By key, of the nodes that answer."""
        return {
            key: each for node, own in list(self._nodes.items()) if node not in self._away for key, each in own.items()
        }

    def has_heard_of(self, nodes: int) -> bool:
        return len(self._answered) >= nodes

    def take(self, node: str, view: View | NexusError) -> None:
        if isinstance(view, NexusError):
            self._away.add(node)
        else:
            before = self._nodes.get(node, {})
            panes = [Watched(node, sight(pane, self.agents)) for pane in view.panes]
            now = {each.key: each for each in panes if transcripts.agent_of(each.sighting) or each.key in before}
            lost = {job for job, record in view.gone.items() if record.status == LOST}
            self.removed.update(
                key for key, each in before.items() if key not in now and each.sighting.view.job not in lost
            )
            self._nodes[node] = now
            self._away.discard(node)
        self._answered.add(node)
