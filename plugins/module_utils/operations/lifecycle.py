"""Starting, ending and reaping sessions."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import Invalid
from ..jobs import fates
from ..model import DEFAULT_GRACE, RUNNING, Created, Launch, Session, Start, Target, timestamp
from ..mux.registry import DEFAULT
from ..node import Node
from .outcome import Outcome, for_each_multiplexer
from .survey import survey

LONGEST_GRACE = 86400


@dataclass(frozen=True)
class ReapFilter:
    targets: frozenset[Target] | None = None  # None: every session
    succeeded: bool = False
    older_than: float = 0  # seconds since the last output

    def admits(self, session: Session) -> bool:
        quiet_since = timestamp(time.time() - self.older_than)
        return (
            session.status != RUNNING
            and (self.targets is None or any(Target(session.name, mux) in self.targets for mux in ("", session.mux)))
            and (not self.succeeded or session.exit_code == 0)
            and (not self.older_than or (session.last_output or quiet_since) < quiet_since)
        )


def create(node: Node, targets: Sequence[Target], launch: Launch, start: Start, check: bool) -> Outcome[Created | None]:
    """None where the name was taken."""
    return for_each_multiplexer(node, targets, lambda mux, names: mux.create(node, names, launch, start, check))


def kill(node: Node, targets: Sequence[Target], grace: float | None, check: bool) -> Outcome[None]:
    _check_grace(grace)
    return for_each_multiplexer(node, targets, lambda mux, names: mux.kill(node, names, grace, check))


def forget(node: Node, targets: Sequence[Target]) -> dict[str, str]:
    """Of sessions that the node does not have: no snapshot brings them back. Returns when each was last forgotten."""
    names = [target.name for target in targets if target.mux == DEFAULT and ":" not in target.name]
    if not names:
        return {}
    before = node.run(fates.forget(node.name, node.settings, names))
    times = {fate.name: fate.timestamp for fate in before.sessions if fate.kind == fates.FORGOTTEN}
    return {name: times.get(name, "") for name in names}


def restart(node: Node, targets: Sequence[Target], force: bool, grace: float | None, check: bool) -> Outcome[None]:
    seconds = DEFAULT_GRACE if grace is None else _check_grace(grace)
    return for_each_multiplexer(node, targets, lambda mux, names: mux.restart(node, names, force, seconds, check))


def reap(node: Node, wanted: ReapFilter, check: bool) -> Outcome[Session]:
    sessions = survey(node).sessions
    chosen = {Target(session.name, session.mux): session for session in sessions if wanted.admits(session)}
    if check:
        return Outcome(chosen)
    removed = for_each_multiplexer(
        node, list(chosen), lambda mux, names: mux.reap(node, [chosen[Target(name, mux.name)] for name in names])
    )
    done = {target: chosen[target] for target, gone in removed.done.items() if gone}
    return Outcome(done, removed.ignoring_missing().failed)


def _check_grace(grace: float | None) -> float:
    if not 0 <= (grace or 0) <= LONGEST_GRACE:
        raise Invalid("The grace period must lie between 0 and a day.")
    return grace or 0
