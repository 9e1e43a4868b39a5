"""Reaching a node outside a play, by what a play with `reach=True` has returned."""

from dataclasses import dataclass

from ansible_collections.nexus.fleet.plugins.module_utils.node import Settings
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport.reach import Reach
from nx.engine.play import Result


@dataclass(frozen=True)
class Route:
    reach: Reach
    settings: Settings

    @classmethod
    def of(cls, result: Result) -> "Route":
        settings = {**result["settings"], "muxes": tuple(result["settings"]["muxes"])}
        return cls(Reach(**result["reach"]), Settings(**settings))
