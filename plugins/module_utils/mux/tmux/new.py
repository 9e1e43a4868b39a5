"""Starting sessions."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from ... import advice, launcher
from ...errors import NexusError
from ...jobs.state import ServerState
from ...jobs.stop import Stop
from ...model import Created, Launch, Start
from ...node import Node
from ...shell import Plan, Reply, call, quote_path
from .kill import kill
from .panes.spawn import Spawner, job_session, spawning
from .panes.state import read_state
from .queue.resume import resume
from .quoting import check_name, word
from .server import Server
from .workspace.typing import PATIENCE_SECONDS, not_at_prompt

_NO_RECORD = 5
_LEAVING = "/nx-exit-unattached"  # a missing file: every version names it in its complaint, even with no session
PROGRAM_SECONDS = 10


class _NoProgram(NexusError):
    pass


def create(
    node: Node, server: Server, names: Sequence[str], launch: Launch, start: Start, check: bool
) -> dict[str, Created | NexusError | None]:
    for name in names:
        check_name(name)
    state = node.run(read_state(server))
    outlived = NexusError(f"A job of that name has outlived its tmux server, and still runs: {advice.KILL} ends it")
    refused = {name: outlived for name in names if name not in state.sessions and _runs_on(state, name)}
    taken = {*state.sessions, *(record.name for record in state.queued)}
    free = [name for name in names if name not in taken and name not in refused]
    caller = launcher.read_caller(node)
    made = node.each(free, lambda name: _create(server, state, name, caller, launch, start, check))
    if failed := [name for name, result in made.items() if isinstance(result, _NoProgram)]:
        kill(node, server, failed, Stop(), check=False)  # so that the name is free for the corrected command
    if not check:
        resume(node, server, state)
    return {**dict.fromkeys(names), **refused, **made}


def _runs_on(state: ServerState, name: str) -> bool:
    return any("command" in record.alive for record in state.orphans.get(name, ()))


def replaced_jobs(state: ServerState, name: str, kept: Collection[str] = ()) -> list[str]:
    """Those that had this name and went down with their server. A new session moves them to the history."""
    ended = [each for each in state.orphans.get(name, ()) if not (each.ticket or "command" in each.alive)]
    return [each.id for each in ended if each.id not in kept]


def _unless_leaving(line: str) -> list[str]:
    leaves = "#{&&:#{m/r:^(1|on)$,#{exit-unattached}},#{==:#{S:#{?session_attached,x,}},}}"
    return [f"%if {word(leaves)}", f"source-file {_LEAVING}", "%else", line, "%endif"]


def _create(
    server: Server, state: ServerState, name: str, caller: str, launch: Launch, start: Start, check: bool
) -> Plan[Created | None]:
    spawner = Spawner(server, state.directory, name, caller)
    making = job_session(spawner, launch, start)
    log = quote_path(launch.log) if launch.log and not check else ""
    lines = [f"{call('nx_check_launch', quote_path(launch.directory), log)} || return"]
    if not check:
        # Without a record a job runs all the same, unless its input has to pass through there.
        lines += [f"{line} || return {_NO_RECORD}" if start.stdin == "client" else line for line in spawner.openings]
        starting = _unless_leaving(making) if server.users_own else [making]
        lines.append(f"{server.source(spawning(starting))} || {{ {spawner.discarding}; return 1; }}")
        if replaced := replaced_jobs(state, name):
            lines.append(f"{call('nx_retire', state.directory, 'replaced', *replaced)} 2>/dev/null || :")
    record = f"{state.directory}/{spawner.new_jobs[0]}" if spawner.new_jobs and not check else ""
    verifying = _verifying(name, launch, record) if start.verify and not check else ""

    def parse(reply: Reply) -> Created | None:
        complaint = spawner.complaint(reply.text)
        if reply.status and "duplicate session" in reply.text:
            return None
        if reply.status and _LEAVING in reply.text:
            raise NexusError("That server has exit-unattached on, and would end the session at once. Turn that off")
        launcher.check_places(reply, launch)
        if reply.status == _NO_RECORD:
            raise NexusError(f"Its stdin cannot be passed on, since nx {complaint}. Add -n, or set records_dir")
        server.checked(reply)
        if complaint:
            return Created(warning=f"it runs without a record, since nx {complaint}")
        return Created(record, _verdict(launch, reply.text))

    script, seconds = "\n".join([*lines, verifying]), PATIENCE_SECONDS if verifying else 0
    return Plan(script, parse, server.setup, changes=not check, seconds=seconds, fresh_login=not state.server)


def _verifying(name: str, launch: Launch, record: str) -> str:
    """A program that is at hand does not have to wait for the login."""
    if not launch.command_line:
        return call("nx_await_prompt", f"={name}:", PATIENCE_SECONDS)
    if not launch.program:
        return ""
    awaiting = call("nx_await_launch", record, PROGRAM_SECONDS)
    if "PATH" in launch.environment:
        return awaiting
    return f"{call('nx_is_at_hand', quote_path(launch.directory), launch.program)} || {awaiting}"


def _verdict(launch: Launch, said: str) -> str:
    """The warning, if any."""
    if re.search("^exited 12[67]$", said, re.MULTILINE):
        raise _NoProgram(f"There is no program '{launch.program}' that can be run, so nothing was started")
    if re.search("^asks $", said, re.MULTILINE):
        return f"its login waits for an answer, which {advice.PEEK} shows"
    found = re.search("^unready (.*)$", said, re.MULTILINE)
    return not_at_prompt(found[1]) if found else ""
