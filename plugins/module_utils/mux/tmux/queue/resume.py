"""Having a node start what waits, now or at boot; and keeping jobs from that."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ....errors import NexusError
from ....jobs.state import ServerState
from ....node import Node
from ....shell import Plan, call, ignore, quote_path
from ..server import Server

QUEUE_SECONDS = 45  # for its lock, and for jobs to start
KILLED, HELD = "killed kill 0", "held"


def resuming(server: Server, state: ServerState) -> str:
    return call("nx_resume_queue", state.directory, server.users_own)


def resume(node: Node, server: Server, state: ServerState) -> None:
    """After any change to a node. Its failure is not that of the change, and `list` shows that the jobs still wait."""
    if state.to_start:
        script, fresh = resuming(server, state), not state.server
        node.run(Plan(script, ignore, server.setup, changes=True, seconds=QUEUE_SECONDS, fresh_login=fresh))


def withdraw(server: Server, state: ServerState, event: str, jobs: Sequence[str]) -> Plan[set[str]]:
    """Gives those that had not started."""
    making = call("nx_make_directories", "", f"{state.directory}/queue/lock")
    script = f"{making} && {call('nx_with_queue', state.directory, 'nx_withdraw', event, *jobs)}"

    def parse(said: str) -> set[str]:
        return set(re.findall(r"^withdrawn (\w+)$", said, re.MULTILINE))

    return server.plan(script, parse, changes=True, seconds=QUEUE_SECONDS + len(jobs) / 100)


def at_boot(server: Server, wanted: bool, check: bool) -> Plan[bool]:
    """Whether the user's crontab had to change."""

    def parse(said: str) -> bool:
        if "no-cron" in said.split():
            raise NexusError("Resuming at boot needs cron, and the node has no crontab program")
        return "changed" in said.split()

    place = (quote_path(server.settings.records_dir), server.socket)
    return server.plan(call("nx_resume_at_boot", *place, wanted, check), parse, changes=not check)
