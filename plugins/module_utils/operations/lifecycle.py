"""Starting, ending and reaping sessions."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass

from ..model import EXITED, Launch, Session, Target, timestamp
from ..node import Node
from .outcome import Outcome, for_each
from .survey import survey


@dataclass(frozen=True)
class ReapFilter:
    targets: frozenset[Target] | None = None  # None: every session
    succeeded: bool = False
    older_than: float = 0  # seconds since the last output

    def admits(self, session: Session) -> bool:
        quiet_since = timestamp(time.time() - self.older_than)
        return (
            session.status == EXITED
            and (self.targets is None or any(Target(session.name, mux) in self.targets for mux in ("", session.mux)))
            and (not self.succeeded or session.exit_code == 0)
            and (not self.older_than or (session.last_output or quiet_since) < quiet_since)
        )


def create(node: Node, targets: Sequence[Target], launch: Launch, check: bool) -> Outcome[bool]:
    """True for each session that was made, false where the name was taken."""
    return for_each(node, targets, lambda mux, name: mux.create(name, launch, check))


def kill(node: Node, targets: Sequence[Target], check: bool) -> Outcome[None]:
    return for_each(node, targets, lambda mux, name: mux.find(name) if check else mux.kill(name))


def reap(node: Node, wanted: ReapFilter, check: bool) -> Outcome[Session]:
    sessions = survey(node).sessions
    chosen = {Target(session.name, session.mux): session for session in sessions if wanted.admits(session)}
    if check:
        return Outcome(chosen)
    removed = for_each(node, list(chosen), lambda mux, name: mux.reap(chosen[Target(name, mux.name)]))
    done = {target: chosen[target] for target, gone in removed.done.items() if gone}
    return Outcome(done, removed.ignoring_missing().failed)
