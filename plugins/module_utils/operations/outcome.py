"""The result of an operation on several sessions, where each succeeds or fails by itself."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ..budget import budgeted
from ..errors import NexusError, NotFound, Unsupported
from ..model import Target
from ..mux.base import Multiplexer
from ..mux.registry import multiplexer
from ..node import Node
from ..shell import Plan

T = TypeVar("T")

ANY_MUX = "any"  # each of the configured multiplexers


@dataclass(frozen=True)
class Outcome(Generic[T]):
    done: dict[Target, T] = field(default_factory=dict)
    failed: dict[Target, NexusError] = field(default_factory=dict)

    def ignoring_missing(self) -> Outcome[T]:
        return Outcome(self.done, {key: error for key, error in self.failed.items() if not isinstance(error, NotFound)})


def for_each(node: Node, targets: Sequence[Target], plan: Callable[[Multiplexer, str], Plan[T]]) -> Outcome[T]:
    """One round trip for all the targets. One that is named twice is served once."""
    muxes = {
        Target(target.name, mux.name): mux
        for target in targets
        for name in (node.settings.muxes if target.mux == ANY_MUX else [target.mux])
        for mux in [multiplexer(node.settings, name)]
    }
    several = len({target.mux for target in muxes}) > 1
    outcome: Outcome[T] = Outcome()
    plans = {}
    for target, mux in muxes.items():
        try:
            planned = plan(mux, target.name)
        except Unsupported as error:
            outcome.failed[target] = error
        else:
            plans[target] = budgeted(planned, mux.name) if several else planned
    results: list[T | NexusError] = node.attempt(list(plans.values()))
    for target, result in zip(plans, results):
        if isinstance(result, NexusError):
            outcome.failed[target] = result
        else:
            outcome.done[target] = result
    return outcome
