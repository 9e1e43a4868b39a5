"""Putting jobs into a node's queue."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ....errors import NexusError
from ....jobs.queue import Enqueued, QueueEntry
from ....jobs.state import ServerState
from ....shell import Plan, Reply, call, function
from ..panes.spawn import as_recorded, contents, has_output_on_record, stored_start
from ..quoting import check_name, word
from ..server import Server
from . import files
from .resume import QUEUE_SECONDS, resuming

_NOT_STARTED = "not-started"


def enqueue(server: Server, state: ServerState, entries: Sequence[QueueEntry]) -> Plan[Enqueued]:
    """New jobs are queued all or none. One that has a record is refused if it has changed since the state was read."""
    new = [each for each in entries if not each.is_listed]
    lines = [_adding(server, state, each) for each in entries]
    if any(each.launch.needs_slot for each in entries):
        lines.insert(0, f"{call('nx_replace_file', 'queue/slots', files.slots(server.settings))} || return")
    unknown = [each.id for each in new]
    locked = [call("nx_check_names", "\n".join(check_name(each.name) for each in new))] if new else []
    locked.append(call("nx_queue_jobs", " ".join(unknown), "nx_add_jobs"))
    script = [
        function("nx_add_jobs", *lines, "return 0"),
        function("nx_locked", " && ".join(locked)),
        f"{files.furnishing(server, state.directory)} || return",
        f"{call('nx_with_queue', state.directory, 'nx_locked')} || return",
        f"nx_why=$({resuming(server, state)}) || printf '%s\\n' \"{_NOT_STARTED} $nx_why\"",
    ]

    def parse(reply: Reply) -> Enqueued:
        if taken := re.findall(r"^taken (.*)$", reply.text, re.MULTILINE):
            raise NexusError(f"Somebody else has just taken the name '{taken[0]}', so nothing was queued there")
        if reply.status:
            raise NexusError(f"Nothing was queued in {state.directory}: {'; '.join(reply.text.splitlines()[-2:])}")
        stuck = re.search(rf"^{_NOT_STARTED} (.*)", reply.text, re.MULTILINE)
        outrun = frozenset(re.findall(r"^outrun (\w+)$", reply.text, re.MULTILINE))
        return Enqueued(outrun, f"its queue cannot start a job: {stuck[1]}" if stuck else "")

    seconds = 2 * QUEUE_SECONDS + len(entries) / 50
    return Plan("\n".join(script), parse, server.setup, changes=True, seconds=seconds, fresh_login=not state.server)


def _adding(server: Server, state: ServerState, entry: QueueEntry) -> str:
    launch = as_recorded(entry.launch, server.settings)
    start = stored_start(server, state.directory, entry.name, launch, entry.id, entry.size)
    record = (entry.name, *contents(launch, entry.size), has_output_on_record(launch))
    adding = f"{call('nx_queue_job', entry.id, files.kind(launch), start, files.policy(launch), *record)} || return"
    if not entry.is_listed:
        return adding
    pane, known = state.panes_by_job.get(entry.id), state.records.get(entry.id)
    supervisor = pane.pid if pane else known.pid("supervisor") if known and known.processes else ""
    closing = call("nx_source_if_still_on", state.server, f"kill-pane -t {word(pane.id)}") if pane else ":"
    return f"if {call('nx_is_as_seen', entry.id, supervisor)}; then {adding}; {closing}; fi"
