"""Starting, ending and reaping sessions."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import Invalid
from ..model import EXITED, Launch, Session, Target, timestamp
from ..node import Node
from ..shell import Plan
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


def kill(node: Node, targets: Sequence[Target], grace: float, check: bool) -> Outcome[None]:
    if check or not grace:
        return for_each(node, targets, lambda mux, name: mux.find(name) if check else mux.kill(name))
    stopped = stop(node, targets, grace)
    killed = for_each(node, list(stopped.done), lambda mux, name: mux.kill(name)).ignoring_missing()
    # A session may have gone by itself when its program ended.
    gone = {target: None for target in stopped.done if target not in killed.failed}
    return Outcome(gone, {**stopped.failed, **killed.failed})


def stop(node: Node, targets: Sequence[Target], grace: float) -> Outcome[list[int]]:
    """Send SIGTERM to the sessions' programs, and give them all the same time to end."""
    if grace < 0:
        raise Invalid("The grace period cannot be negative.")
    signalled = for_each(node, targets, lambda mux, name: mux.terminate(name))
    if pids := ",".join(str(pid) for each in signalled.done.values() for pid in each):
        # The last pause lets the multiplexer take the final output and status.
        script = f"""sleep {grace:f} >/dev/null 2>&1 & nx_timer=$!
while ps -o stat= -p {pids} | grep -q '^ *[^Z ]' && kill -0 $nx_timer; do sleep 0.05; done
kill $nx_timer; sleep 0.1"""
        node.run(Plan(script, lambda _: None, changes=True, seconds=grace + 1))
    return signalled


def restart(node: Node, targets: Sequence[Target], force: bool, grace: float, check: bool) -> Outcome[None]:
    planned = for_each(node, targets, lambda mux, name: mux.prepare_restart(name, force))
    if check:
        return Outcome(dict.fromkeys(planned.done), planned.failed)
    if force and grace:
        stop(node, list(planned.done), grace)
    restarted = for_each(node, list(planned.done), lambda mux, name: planned.done[Target(name, mux.name)])
    return Outcome(restarted.done, {**planned.failed, **restarted.failed})


def reap(node: Node, wanted: ReapFilter, check: bool) -> Outcome[Session]:
    sessions = survey(node).sessions
    chosen = {Target(session.name, session.mux): session for session in sessions if wanted.admits(session)}
    if check:
        return Outcome(chosen)
    removed = for_each(node, list(chosen), lambda mux, name: mux.reap(chosen[Target(name, mux.name)]))
    done = {target: chosen[target] for target, gone in removed.done.items() if gone}
    return Outcome(done, removed.ignoring_missing().failed)
