"""Starting, ending and reaping sessions."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ..agents.worktree import worktree_for
from ..errors import Invalid
from ..jobs import fates
from ..jobs.stop import Stop
from ..model import QUEUED, RUNNING, Created, Launch, Session, Start, Target, parse_duration, timestamp
from ..mux.base import Multiplexer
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
        return session.status not in (QUEUED, RUNNING) and (not self.succeeded or session.exit_code == 0)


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


def restart(
    node: Node, targets: Sequence[Target], stop: Stop, variables: Mapping[str, str], check: bool
) -> Outcome[bool]:
    """True for a job that waits in the queue now."""
    return for_each_multiplexer(node, targets, lambda mux, names: mux.restart(node, names, stop, variables, check))


def ended_badly(node: Node, targets: Sequence[Target] | None, how: Collection[str]) -> list[Target]:
    """Those that have `failed`, or are `lost`. With no targets, of all the sessions."""
    listed = [each for each in _listed(node, targets) if each.outcome in how]
    return [Target(session.name, session.mux) for session in listed]


def rename(node: Node, target: Target, new: str, check: bool) -> Outcome[None]:
    def serve(mux: Multiplexer, names: list[str]) -> dict[str, None]:
        mux.rename(node, names[0], new, check)
        return dict.fromkeys(names)

    return for_each_multiplexer(node, [target], serve)


def _listed(node: Node, targets: Collection[Target] | None) -> list[Session]:
    named = set(targets or ())
    listed = list_all(node, [target.mux for target in named if target.mux]).sessions
    return [
        each
        for each in listed
        if targets is None or not named.isdisjoint(Target(each.name, mux) for mux in ("", each.mux))
    ]


def reap(node: Node, targets: Collection[Target] | None, wanted: ReapFilter, check: bool) -> Outcome[Session]:
    """With no targets, of all the sessions."""
    sessions = list(filter(wanted.admits, _listed(node, targets)))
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
