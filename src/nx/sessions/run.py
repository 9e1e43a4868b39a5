"""Running a command in a session on each node, to its end."""

import contextlib
import functools
import os
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.follow.source import Ended
from ansible_collections.nexus.fleet.plugins.module_utils.follow.waiting import Verdict, verdict_of
from ansible_collections.nexus.fleet.plugins.module_utils.jobs import pipes
from ansible_collections.nexus.fleet.plugins.module_utils.jobs.state import ServerState
from ansible_collections.nexus.fleet.plugins.module_utils.model import PATIENCE_SECONDS, Launch, Start, Waited
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import multiplexer
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from nx.address import Address
from nx.fleet import Fleet
from nx.live.follow import Following, Sink
from nx.live.link import Link, links
from nx.live.pipes import PipeClient, send_stdin
from nx.results import Waits
from nx.sessions.new import new

# Nobody is at the job's terminal to press a key.
NO_PAGER = dict.fromkeys(("PAGER", "GIT_PAGER", "MANPAGER", "SYSTEMD_PAGER", "AWS_PAGER", "BAT_PAGER"), "cat")
PARTING_SECONDS = 3


@dataclass(frozen=True)
class Stdio:
    """How the job's input and output reach the caller."""

    stdin: str = "null"  # or terminal, or client
    first_input: bytes = b""  # that has been read already
    spool: str = "none"  # or apart, or merged
    color: bool = False


def _name_for(launch: Launch) -> str:
    if not launch.command_line.strip():
        raise Invalid("The command is empty.")
    program = launch.command_line.split()[0].rpartition("/")[2]
    return f"run-{re.sub(r'[^A-Za-z0-9_-]', '', program)[:20] or 'job'}-{os.urandom(2).hex()}"


def run(
    fleet: Fleet,
    name: str | None,
    on: str | None,
    launch: Launch,
    stdio: Stdio,
    on_start: Callable[[Sequence[Address]], Sink],
    keep: bool = False,
    timeout: float | None = None,
    **arguments: Any,
) -> Waits:
    """The job does not depend on us: if this is interrupted, it goes on in its session."""
    address, start = Address.parse(name or _name_for(launch)), Start(stdin=stdio.stdin, spool=stdio.spool)
    if not start.is_spooled:
        launch = replace(launch, environment={**NO_PAGER, **launch.environment})
    given: dict[str, Any] = {"stdin": start.stdin, "spool": start.spool, "with_endpoint": True, "auto_reap": False}
    started = new(fleet, address, on, launch, verify=False, **given, **arguments)
    addresses = list(started.done)
    records = {each: result["record"] for each, result in started.done.items() if result["record"]}
    following = Following(on_start(addresses), None, stdio.color, records, start)
    results: dict[Address, Verdict] = {}
    to_reap: dict[Address, ServerState] = {}
    with links(fleet, started.answers) as made:
        clients = {each: PipeClient(made[each.node], record) for each, record in records.items() if start.has_client}
        try:
            if start.stdin == "client":
                send_stdin(list(clients.values()), stdio.first_input)
            for each, end in following.to_the_end(made, addresses, PATIENCE_SECONDS, timeout):
                results[each] = _verdict(end, clients.get(each), start.is_spooled and each in following.incomplete)
            clean = [each for each, end in results.items() if isinstance(end, Waited) and end.exit_code == 0]
            to_reap = {each: following.last_seen[each] for each in clean if not keep}
        finally:
            _part(made, clients, to_reap)
    return Waits.collect([(each, results[each]) for each in addresses], started.errors)


def _verdict(end: Ended | NexusError, client: PipeClient | None, incomplete: bool) -> Verdict:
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
    made: Mapping[str, Link], clients: Mapping[Address, PipeClient], to_reap: Mapping[Address, ServerState]
) -> None:
    """Tell the jobs that nobody fetches their output any more. One that does not hear it notices later."""

    def leave(address: Address, node: Node) -> None:
        plans = [pipes.close(clients[address].record)] if address in clients else []
        if address in to_reap:
            plans.append(multiplexer(node.settings, address.mux).reap_if_succeeded(address.name, to_reap[address]))
        node.attempt(plans)

    def attempt(address: Address) -> None:
        with contextlib.suppress(NexusError):  # a session that stays is no failure of the job's
            made[address.node].once(functools.partial(leave, address))

    threads = {each: threading.Thread(target=attempt, args=(each,), daemon=True) for each in {*clients, *to_reap}}
    for client in clients.values():
        client.stop()
    for thread in threads.values():
        thread.start()
    deadline = time.monotonic() + PARTING_SECONDS
    for address, thread in threads.items():
        thread.join(None if address in to_reap else max(0, deadline - time.monotonic()))
