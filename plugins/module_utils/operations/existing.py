"""How a session that exists differs from the one that was asked for, and replacing it."""

from __future__ import annotations

import dataclasses
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import NexusError, NoSuchDirectory
from ..jobs.stop import Stop
from ..model import RUNNING, Created, Existing, Launch, Start, Target, status_label
from ..mux.base import Multiplexer
from ..node import Node
from ..shell import Plan, Reply, call, quote_path
from . import lifecycle
from .outcome import Outcome, for_each_multiplexer


@dataclass(frozen=True)
class Wanted:
    """What is not given is not compared."""

    command_line: str
    directory: str
    environment: dict[str, str]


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
    """Nothing is ended for a session whose directory is missing."""

    def parse(reply: Reply) -> None:
        if reply.status:
            raise NoSuchDirectory(f"The directory {launch.directory} does not exist, so nothing was replaced")

    node.run(Plan(call("nx_check_directories", quote_path(launch.directory)), parse))
    if check:
        return [(target, Created(replaced=True)) for target in targets]
    survivors = lifecycle.kill(node, targets, stop, check).ignoring_missing().failed
    made = lifecycle.create(node, [target for target in targets if target not in survivors], launch, start, check)
    outrun = NexusError("Somebody else has just started a session of that name")
    results = {target: dataclasses.replace(new, replaced=True) if new else outrun for target, new in made.done.items()}
    return [*survivors.items(), *made.failed.items(), *results.items()]


def _compare(found: Existing, wanted: Wanted) -> Compared:
    def absolute(directory: str) -> str:
        return posixpath.normpath(re.sub("^~(?=/|$)", lambda _: found.home, directory))

    session, launch, differences = found.session, found.launch, []
    runs = launch.command_line or "a shell" if launch else session.command_line or session.command or "a program"
    if session.status != RUNNING:
        differences.append(f"it has ended as {status_label(session.status, session.exit_code)}")
    if launch and launch.command_line != wanted.command_line:
        differences.append(f"its command is {f'`{runs}`' if launch.command_line else runs}")
    if launch and wanted.directory and absolute(launch.directory) != absolute(wanted.directory):
        differences.append(f"it was started in {launch.directory}")
    if launch and (
        other := [name for name, value in wanted.environment.items() if launch.environment.get(name) != value]
    ):
        differences.append(f"it has another {', '.join(other)}")
    return Compared(runs, differences)
