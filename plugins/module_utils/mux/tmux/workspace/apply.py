"""Carrying out a node's changes, in one script and one call of tmux. Each session succeeds or fails by itself."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ....errors import NexusError
from ....jobs.state import ServerState
from ....shell import Plan, Reply, ShellWord, call, quote, quote_path, token
from ....workspace.diff import Change
from ....workspace.live import Built
from ..new import replaced_jobs
from ..panes.spawn import AFTER_SPAWNING, BEFORE_SPAWNING, Spawner
from ..quoting import word
from ..server import SERVER, Server
from .commands import SessionCommands
from .typing import Typist

BEFORE_SCRIPT_SECONDS = 600
_ANSWER = ShellWord('"$nx_sourced"')


@dataclass(frozen=True)
class _Step:
    change: Change
    mark: str  # also the shell variable that holds its line of tmux.conf, once its checks have passed
    session: SessionCommands

    @property
    def done(self) -> str:
        return f"{self.mark} done"


def apply(
    server: Server,
    changes: Sequence[Change],
    state: ServerState,
    recorded: Collection[str],
    size: tuple[int, int],
    caller: str,
    check: bool,
) -> Plan[Built]:
    """In check mode only the directories are looked at."""
    mark, typist = token(), Typist()
    steps, refused = [], {}
    for number, change in enumerate(changes):
        spawner = Spawner(server, state.directory, change.name, caller)
        step = _Step(change, f"{mark}_{number}", SessionCommands(spawner, typist, state.home, recorded, size))
        try:
            _add_commands(step)
            steps.append(step)
        except NexusError as error:
            refused[change.name] = NexusError(str(error))
    lines = [_checking(step, server, check) for step in steps]
    if not check:
        if any(step.change.live for step in steps):
            lines.append(f"{call('nx_same_server', state.server)} || return")
        lines += [f'[ -z "${step.mark}" ] || {line}' for step in steps for line in step.session.spawner.openings]
        lines += [_sourcing(server, steps, mark), *(_settling(step, state) for step in steps), typist.script]
    scripts = sum(bool(step.change.new and step.change.new.before_script) for step in steps)
    script = "\n".join([*lines, "return 0"])
    seconds = 5 + len(script) / 20_000 + typist.seconds + scripts * BEFORE_SCRIPT_SECONDS

    def parse(reply: Reply) -> Built:
        said = server.checked(reply)
        problems = {step.change.name: _problem(step, said, check) for step in steps}
        duplicates = re.findall(r"^duplicate session: (.*)$", said, re.MULTILINE)
        taken = frozenset(name for name in duplicates if problems.get(name))
        outrun = [step.change.name for step in steps if step.change.live] if "already set: @nx_" in said else []
        stale = frozenset(name for name in outrun if problems[name])
        errors = {name: NexusError(problem) for name, problem in problems.items() if problem and name not in taken}
        for step in steps:
            if complaint := step.session.spawner.complaint(said):
                step.change.notes.append(f"it runs without a record, since nx {complaint}")
            for gone in re.findall(rf"^{step.mark} gone (.*)$", said, re.MULTILINE):
                step.change.notes.append(f"a shell starts at home, since {gone} is gone")
        now = re.search(rf"^{mark} (\S+)$", said, re.MULTILINE)
        return Built(now[1] if now else state.server, {**refused, **errors}, taken, stale)

    starts_server = not (check or state.server)
    return Plan(script, parse, server.setup, changes=not check, seconds=seconds, fresh_login=starts_server)


def _add_commands(step: _Step) -> None:
    change, session = step.change, step.session
    if change.new:
        session.create(change.new, step.mark)
    elif change.live:
        session.revise(change.live)
        for live_pane, pane in change.unrun:
            session.run_again(live_pane, pane)
        session.more_windows(change.live, change.windows)
        for live, window, panes in change.panes:
            session.more_panes(live, window, panes)


def _checking(step: _Step, server: Server, check: bool) -> str:
    """Sets the step's variable if it may go ahead. Its commands share a line, so that the first to fail ends them."""

    def exist(*directories: str) -> str:
        return call("nx_or_complain", f"{step.mark} directory", "nx_check_directories", *map(quote_path, directories))

    needed, shells = step.session.directories, step.session.shell_directories
    if step.change.declared:
        needed, shells = needed + shells, []
    new, tests = step.change.new, [exist(*dict.fromkeys(needed))]
    if shells:
        tests.append(call("nx_print_missing_directories", f"{step.mark} gone", *map(quote_path, dict.fromkeys(shells))))
    if new and new.before_script:  # which may make the other directories
        where = (server.settings.remote, quote_path(new.start_directory))
        running = call("nx_before_script", f"{step.mark} script", *where, *new.before_script)
        tests = [exist(new.start_directory)] if check else [exist(new.start_directory), running, *tests]
    line = " ; ".join([*step.session.commands, f"display-message -p {word(step.done)}\n"])
    return f"{step.mark}=; {' && '.join(tests)} && {step.mark}={quote(line)}"


def _sourcing(server: Server, steps: Sequence[_Step], mark: str) -> str:
    """What a session's line leaves half made is removed."""
    after = list(AFTER_SPAWNING)
    for step in steps:
        if step.change.new:
            session, unfinished = word(f"={step.change.name}:"), word(f"#{{==:#{{@nx_unfinished}},{step.mark}}}")
            after.append(f"if-shell -F -t {session} {unfinished} {word(f'kill-session -t {session}')}")
    after.append(f"display-message -p {word(f'{mark} {SERVER}')}")
    passed = ShellWord('"' + "".join(f"${step.mark}" for step in steps) + '"')
    return call("nx_source_between", server.users_own, "\n".join(BEFORE_SPAWNING), passed, "\n".join(after))


def _settling(step: _Step, state: ServerState) -> str:
    new = step.change.new
    if not new:
        return ""
    made, replaced = step.session.spawner.new_jobs, replaced_jobs(state, step.change.name, new.jobs)
    return call("nx_settle_records", _ANSWER, step.done, state.directory, " ".join(made), " ".join(replaced))


def _problem(step: _Step, said: str, check: bool) -> str:
    if found := re.search(rf"^{step.mark} (directory|script) (.*)$", said, re.MULTILINE):
        if found[1] == "script":
            return f"before_script failed with {found[2].rstrip(': ')}"
        missing = f"The directory {found[2]} does not exist"
        return f"{missing} (start_directory)" if step.change.declared else missing
    if not check and f"{step.done}\n" not in said:
        complaints = [line for line in said.splitlines() if line and not re.match("nx[0-9a-f]{16}", line)]
        return f"tmux failed: {'; '.join(dict.fromkeys(complaints))[:500]}"
    untyped = step.session.typist.problem(said, step.session.typed_panes)
    return untyped and f"It was made, but {untyped}"
