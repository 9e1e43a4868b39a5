"""The result of an operation on several sessions, where each succeeds or fails by itself."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ..errors import Invalid, NexusError, NotFound, Stalled, Unreachable, Unsupported
from ..model import Target
from ..mux.base import BySession, Multiplexer
from ..mux.registry import multiplexer
from ..node import Node
from ..shell import Plan
from ..timeout import with_timeout

T = TypeVar("T")

ANY_MUX = "any"  # each of the configured multiplexers


@dataclass(frozen=True)
class Outcome(Generic[T]):
    done: dict[Target, T] = field(default_factory=dict)
    failed: dict[Target, NexusError] = field(default_factory=dict)

    def add(self, target: Target, result: T | NexusError) -> None:
        if isinstance(result, NexusError):
            self.failed[target] = result
        else:
            self.done[target] = result

    def ignoring_missing(self) -> Outcome[T]:
        return Outcome(self.done, {key: error for key, error in self.failed.items() if not isinstance(error, NotFound)})


def for_each(node: Node, targets: Sequence[Target], plan: Callable[[Multiplexer, str], Plan[T]]) -> Outcome[T]:
    """One round trip for all the targets. One that is named twice is served once."""
    groups = _by_multiplexer(node, targets)
    outcome: Outcome[T] = Outcome()
    plans = {}
    for mux, names in groups:
        for name in names:
            try:
                planned = plan(mux, name)
            except Unsupported as error:
                outcome.failed[Target(name, mux.name)] = error
            else:
                plans[Target(name, mux.name)] = with_timeout(planned, mux.name) if len(groups) > 1 else planned
    results: list[T | NexusError] = node.attempt(list(plans.values()))
    for target, result in zip(plans, results):
        outcome.add(target, result)
    return outcome


def for_each_multiplexer(
    node: Node, targets: Sequence[Target], serve: Callable[[Multiplexer, list[str]], BySession[T]]
) -> Outcome[T]:
    """Each multiplexer serves all of its names at once, and answers or fails by itself."""
    groups = _by_multiplexer(node, targets)
    outcome: Outcome[T] = Outcome()
    for mux, names in groups:
        try:
            results = serve(mux, names)
        except NexusError as error:
            hung = isinstance(error, Stalled) and len(groups) > 1
            if isinstance(error, (Invalid, Unreachable)) and not hung:
                raise
            results = dict.fromkeys(names, error)
        for name, result in results.items():
            outcome.add(Target(name, mux.name), result)
    return outcome


def _by_multiplexer(node: Node, targets: Sequence[Target]) -> list[tuple[Multiplexer, list[str]]]:
    names: dict[str, dict[str, None]] = {}
    for target in targets:
        for mux in node.settings.muxes if target.mux == ANY_MUX else [target.mux or node.settings.muxes[0]]:
            names.setdefault(mux, {})[target.name] = None
    return [(multiplexer(node.settings, mux), list(each)) for mux, each in names.items()]
