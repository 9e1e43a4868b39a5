"""Running a command in a session on each node, to its end."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.model import Launch, Waited
from ansible_collections.nexus.fleet.plugins.module_utils.streaming import Exited
from nx import starting
from nx.address import Address
from nx.fleet import Fleet
from nx.live.follow import Sink, follow
from nx.live.link import links
from nx.live.wait import PATIENCE_SECONDS
from nx.removing import reap
from nx.waiting import Waits


def name_for(launch: Launch) -> str:
    if not launch.command_line.strip():
        raise Invalid("The command is empty.")
    program = launch.command_line.split()[0].rpartition("/")[2]
    return f"run-{re.sub(r'[^A-Za-z0-9_-]', '', program)[:20] or 'job'}-{os.urandom(2).hex()}"


def run(
    fleet: Fleet,
    address: Address,
    on: str | None,
    launch: Launch,
    keep: bool,
    on_start: Callable[[Sequence[Address]], Sink],
    color: bool = False,
    timeout: float | None = None,
) -> Waits:
    """The job does not depend on us: if this is interrupted, it goes on in its session."""
    held = replace(launch, await_follower=True)
    started = starting.start(fleet, address, on, held, reach=True, auto_reap=False)
    addresses = list(started.done)
    with links(fleet, started.answers) as made:
        ends = follow(made, addresses, on_start(addresses), color=color, patience=PATIENCE_SECONDS, timeout=timeout)
        results = {address: _as_waited(end) for address, end in ends}
    waits = Waits.collect([(address, results[address]) for address in addresses], started.errors, first_only=False)
    if not keep:
        clean = [address for address, result in waits.done.items() if result["exit_code"] == 0]
        reap(fleet, clean, succeeded=True)  # one that stays is no failure of the job's
    return waits


def _as_waited(end: Exited | NexusError) -> Waited | NexusError:
    if isinstance(end, NexusError):
        return end
    return (
        NexusError("tmux does not know its exit status") if end.exit_code is None else Waited("exited", end.exit_code)
    )
