"""How a session that exists differs from the one that was asked for, and replacing it."""

from __future__ import annotations

import dataclasses
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from .. import launcher
from ..errors import NexusError
from ..jobs.stop import Stop
from ..model import QUEUED, RUNNING, Created, Existing, Launch, Start, Target, status_label
from ..mux.base import Multiplexer
from ..node import Node
from ..shell import Plan, Reply, call, quote_path
from . import lifecycle
from .outcome import Outcome, for_each_multiplexer

_RANKS = ("NX_NODE", "NX_RANK", "NX_COUNT")  # only a broadcast gives them


@dataclass(frozen=True)
class Wanted:
    launch: Launch
    any_directory: bool  # the default on this machine is wherever the caller stands


@dataclass(frozen=True)
class Compared:
    runs: str
    differences: list[str]


def compare(node: Node, targets: Sequence[Target], wanted: Wanted) -> Outcome[Compared]:
    def serve(mux: Multiplexer, names: list[str]) -> dict[str, Compared]:
        return {name: _compare(each, wanted) for name, each in mux.existing(node).items() if name in names}

    return for_each_multiplexer(node, targets, serve)


def replace(
    node: Node, targets: Sequence[Target], launch: Launch, start: Start, stop: Stop, check: bool
) -> list[tuple[Target, Created | NexusError]]:
    """Nothing is ended for a session that could not start."""
    node.run(start_check(node, launch, start, check))
    if check:
        return [(target, Created(replaced=True)) for target in targets]
    survivors = lifecycle.kill(node, targets, stop, check).ignoring_missing().failed
    made = lifecycle.create(node, [target for target in targets if target not in survivors], launch, start, check)
    outrun = NexusError("Somebody else has just started a session of that name")
    results = {target: dataclasses.replace(new, replaced=True) if new else outrun for target, new in made.done.items()}
    lost = {target: error.about("The old one was ended, but") for target, error in made.failed.items()}
    return [*survivors.items(), *lost.items(), *results.items()]


def start_check(node: Node, launch: Launch, start: Start, check: bool) -> Plan[None]:
    """As far as can be told without starting it."""
    directory, log = quote_path(launch.directory), quote_path(launch.log) if launch.log and not check else ""
    lines = [f"{call('nx_check_launch', directory, log)} || return"]
    if launch.program and start.verify and "PATH" not in launch.environment:
        lines.append(f"{call('nx_would_find', node.settings.remote, directory, launch.program)} || return 127")

    def parse(reply: Reply) -> None:
        if reply.status == 127:
            raise NexusError(f"There is no program '{launch.program}' that can be run, so nothing was changed")
        launcher.check_places(reply, launch)

    return Plan("\n".join(lines), parse, seconds=launcher.LOGIN_SECONDS)


def _runs(launch: Launch) -> str:
    """The rest of an agent's command is its hooks and its first prompt."""
    return launch.resume[0] if launch.resume else launch.command_line.strip() or "a shell"


def _compare(found: Existing, wanted: Wanted) -> Compared:
    def absolute(directory: str) -> str:
        return posixpath.normpath(re.sub("^~(?=/|$)", lambda _: found.home, directory))

    session, launch, differences = found.session, found.launch, []
    runs = _runs(launch) if launch else session.command_line or session.command or "a program"
    if session.status not in (QUEUED, RUNNING):
        differences.append(f"it has ended as {status_label(session.status, session.exit_code)}")
    if launch is None:
        return Compared(runs, differences)
    new = wanted.launch
    if runs != _runs(new):
        differences.append(f"its command is {f'`{runs}`' if launch.command_line else runs}")
    if launch.branch != new.branch:
        differences.append(f"it works on {launch.branch}" if launch.branch else "it has no worktree")
    elif not (wanted.any_directory or new.branch) and absolute(launch.directory) != absolute(new.directory):
        differences.append(f"it was started in {launch.directory}")
    if absolute(launch.log) != absolute(new.log):
        differences.append(f"its log is {launch.log}" if launch.log else "it has no log")
    if (launch.restart, launch.retries) != (new.restart, new.retries):
        differences.append("it has another restart policy" if launch.restart else "it has no restart policy")
    old, now = launch.environment, new.environment
    names = [name for name in {**old, **now} if name not in _RANKS or (name in old and name in now)]
    if other := [name for name in names if old.get(name) != now.get(name)]:
        differences.append(f"it has another {', '.join(other)}")
    return Compared(runs, differences)
