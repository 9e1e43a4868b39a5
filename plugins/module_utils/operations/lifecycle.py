"""Starting, ending and reaping sessions."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ..agents.worktree import worktree_for
from ..errors import Invalid
from ..jobs import fates
from ..jobs.stop import Stop
from ..model import RUNNING, Created, Launch, Session, Start, Target, parse_duration, timestamp
from ..mux.registry import DEFAULT, multiplexer
from ..node import Node
from ..shell import Plan
from .listing import list_all
from .outcome import Outcome, for_each_multiplexer


@dataclass(frozen=True)
class ReapFilter:
    """The options of `gc`."""

    succeeded: bool = False
    older_than: str = ""  # a duration, since the last output

    def __post_init__(self) -> None:
        _ = self.seconds  # a bad duration is refused before anything is listed

    @property
    def seconds(self) -> float:
        return parse_duration(self.older_than or "0")

    def admits(self, session: Session) -> bool:
        """Whatever its age, which only its node can tell."""
        return session.status != RUNNING and (not self.succeeded or session.exit_code == 0)


def create(node: Node, targets: Sequence[Target], launch: Launch, start: Start, check: bool) -> Outcome[Created | None]:
    """None where the name was taken."""
    return for_each_multiplexer(node, targets, lambda mux, names: mux.create(node, names, launch, start, check))


def in_worktree(node: Node, targets: Sequence[Target], launch: Launch, replacing: bool, check: bool) -> Launch:
    """None is made for a name that is taken."""
    if len(targets) > 1:
        raise Invalid("A worktree is for one session.")
    others = multiplexer(node.settings, targets[0].mux).existing(node)
    own = others.pop(targets[0].name, None)
    if own and own.session.windows and not replacing:
        return launch
    in_use = {name: each.launch.directory for name, each in others.items() if each.launch and each.launch.agent}
    return replace(launch, directory=worktree_for(node, launch.directory, launch.branch, in_use, check))


def kill(node: Node, targets: Sequence[Target], stop: Stop, check: bool) -> Outcome[None]:
    return for_each_multiplexer(node, targets, lambda mux, names: mux.kill(node, names, stop, check))


def forget(node: Node, targets: Sequence[Target]) -> dict[str, str]:
    """Of sessions that the node does not have: no snapshot brings them back. Returns when each was last forgotten."""
    names = [target.name for target in targets if target.mux == DEFAULT and ":" not in target.name]
    if not names:
        return {}
    before = node.run(fates.forget(node.name, node.settings, names))
    times = {fate.name: fate.timestamp for fate in before.sessions if fate.kind == fates.FORGOTTEN}
    return {name: times.get(name, "") for name in names}


def restart(node: Node, targets: Sequence[Target], stop: Stop, check: bool) -> Outcome[None]:
    return for_each_multiplexer(node, targets, lambda mux, names: mux.restart(node, names, stop, check))


def reap(node: Node, targets: Collection[Target] | None, wanted: ReapFilter, check: bool) -> Outcome[Session]:
    """With no targets, of all the sessions."""

    def is_named(session: Session) -> bool:
        return targets is None or any(Target(session.name, mux) in targets for mux in ("", session.mux))

    listed = list_all(node, [target.mux for target in targets or () if target.mux]).sessions
    sessions = list(filter(wanted.admits, filter(is_named, listed)))
    if wanted.seconds:  # by the node's clock, as the sessions' times are
        quiet_since = timestamp(node.run(Plan("date +%s", lambda reply: int(reply.text))) - wanted.seconds)
        sessions = [session for session in sessions if (session.last_output or quiet_since) < quiet_since]
    chosen = {Target(session.name, session.mux): session for session in sessions}
    if check:
        return Outcome(chosen)
    removed = for_each_multiplexer(
        node, list(chosen), lambda mux, names: mux.reap(node, [chosen[Target(name, mux.name)] for name in names])
    )
    done = {target: chosen[target] for target, gone in removed.done.items() if gone}
    return Outcome(done, removed.ignoring_missing().failed)
