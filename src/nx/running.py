"""Running a command in a session on each node, to its end."""

import contextlib
import functools
import os
import posixpath
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.jobs import pipes
from ansible_collections.nexus.fleet.plugins.module_utils.jobs.source import Ended
from ansible_collections.nexus.fleet.plugins.module_utils.jobs.waiting import Verdict, verdict_of
from ansible_collections.nexus.fleet.plugins.module_utils.model import PATIENCE_SECONDS, Launch, Target, Waited
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from ansible_collections.nexus.fleet.plugins.module_utils.operations import lifecycle
from ansible_collections.nexus.fleet.plugins.module_utils.operations.lifecycle import ReapFilter
from nx import starting
from nx.address import Address
from nx.fleet import Fleet
from nx.live.follow import Following
from nx.live.link import Link, links
from nx.live.pipes import Client, send_stdin
from nx.live.printer import Sink
from nx.waiting import Waits

# Nobody is at the job's terminal to press a key.
NO_PAGER = dict.fromkeys(("PAGER", "GIT_PAGER", "MANPAGER", "SYSTEMD_PAGER", "AWS_PAGER", "BAT_PAGER"), "cat")
PARTING_SECONDS = 3


@dataclass(frozen=True)
class Wiring:
    """How the job's input and output reach the caller."""

    stdin: str = "null"  # or terminal, or client
    first_input: bytes = b""  # that has been read already
    spool: str = "none"  # or apart, or merged
    color: bool = False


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
    wiring: Wiring,
    on_start: Callable[[Sequence[Address]], Sink],
    keep: bool = False,
    timeout: float | None = None,
    size: str | None = None,
) -> Waits:
    """The job does not depend on us: if this is interrupted, it goes on in its session."""
    if wiring.spool == "none":
        launch = replace(launch, environment={**NO_PAGER, **launch.environment})
    given = {"stdin": wiring.stdin, "spool": wiring.spool, "size": size, "reach": True, "auto_reap": False}
    started = starting.start(fleet, address, on, launch, **given)
    addresses = list(started.done)
    records = {each: result["record"] for each, result in started.done.items() if result["record"]}
    jobs = {each: posixpath.basename(record) for each, record in records.items()}
    following = Following(on_start(addresses), None, wiring.color, jobs, spooled=wiring.spool != "none")
    following.piped = following.spooled or wiring.stdin == "client"
    piped = records if following.piped else {}
    results: dict[Address, Verdict] = {}
    with links(fleet, started.answers) as made:
        clients = {each: Client(made[each.node], record) for each, record in piped.items()}
        try:
            if wiring.stdin == "client":
                send_stdin(list(clients.values()), wiring.first_input)
            for each, end in following.to_the_end(made, addresses, PATIENCE_SECONDS, timeout):
                results[each] = _verdict(end, clients.get(each), following.spooled and each in following.incomplete)
        finally:
            clean = [each for each, end in results.items() if isinstance(end, Waited) and end.exit_code == 0]
            _part(made, piped, clients, to_reap=[] if keep else clean)
    return Waits.collect([(each, results[each]) for each in addresses], started.errors, first_only=False)


def _verdict(end: Ended | NexusError, client: Client | None, incomplete: bool) -> Verdict:
    if client:
        client.stop()
    if isinstance(end, NexusError):
        return end
    if client and client.error:
        return client.error
    if incomplete and end.exit_code == 0:
        return NexusError("It exited 0, but its output is not complete")
    return verdict_of(end)


def _part(
    made: Mapping[str, Link],
    records: Mapping[Address, str],
    clients: Mapping[Address, Client],
    to_reap: Sequence[Address],
) -> None:
    """Tell the jobs that nobody fetches their output any more. One that does not hear it notices later."""

    def leave(address: Address, node: Node) -> None:
        if address in records:
            node.run(pipes.close(records[address]))
        if address in to_reap:
            only = ReapFilter(frozenset([Target(address.name, address.mux)]), succeeded=True)
            lifecycle.reap(node, only, check=False)

    def attempt(address: Address) -> None:
        with contextlib.suppress(NexusError):  # a session that stays is no failure of the job's
            made[address.node].once(functools.partial(leave, address))

    threads = {each: threading.Thread(target=attempt, args=(each,), daemon=True) for each in {*records, *to_reap}}
    for client in clients.values():
        client.stop()
    for thread in threads.values():
        thread.start()
    deadline = time.monotonic() + PARTING_SECONDS
    for address, thread in threads.items():
        thread.join(None if address in to_reap else max(0, deadline - time.monotonic()))
