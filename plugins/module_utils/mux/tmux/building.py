"""Carrying out a node's changes, in one script and one call of tmux. Each session succeeds or fails by itself."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ...differences import Change
from ...errors import NexusError
from ...jobs.state import ServerState
from ...login import DEFINE_LOGIN_ENVIRONMENT
from ...shell import Plan, Reply, call, quote, quote_path, token
from .assembly import Assembly
from .creation import replacing
from .notes import SERVER
from .server import Server
from .spawning import Spawner, spawning
from .startup import DEFINE_SOURCE
from .text import word
from .typist import Typist

BEFORE_SCRIPT_SECONDS = 600


@dataclass(frozen=True)
class Built:
    server: str
    errors: dict[str, NexusError]  # by session
    taken: frozenset[str] = frozenset()  # somebody else has just made these
    stale: frozenset[str] = frozenset()  # somebody else has changed these since they were read


@dataclass(frozen=True)
class _Step:
    change: Change
    mark: str
    assembly: Assembly


def build(
    server: Server,
    changes: Sequence[Change],
    state: ServerState,
    recorded: Collection[str],
    size: tuple[int, int],
    check: bool,
) -> Plan[Built]:
    """In check mode only the directories are looked at."""
    mark, typist, seen_on = token(), Typist(), state.server
    steps, refused = [], {}
    for number, change in enumerate(changes):
        spawner = Spawner(server, state.directory, change.name)
        step = _Step(change, f"{mark}_{number}", Assembly(spawner, typist, state.home, recorded, size))
        try:
            _assemble(step)
            steps.append(step)
        except NexusError as error:
            refused[change.name] = NexusError(str(error))
    lines = [_gate(step, server.remote, check) for step in steps]
    if not check:
        if any(step.change.live for step in steps):
            lines.append(f"{call('nx_same_server', seen_on)} || return")
        lines += [f'[ -z "${step.mark}" ] || {line}' for step in steps for line in step.assembly.spawner.openings]
        lines += [_sourcing(steps, mark), *(_tidying(step, state) for step in steps), typist.script]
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
            if complaint := step.assembly.spawner.complaint(said):
                step.change.notes.append(f"it runs without a record, since nx {complaint}")
        now = re.search(rf"^{mark} (\S+)$", said, re.MULTILINE)
        return Built(now[1] if now else seen_on, {**refused, **errors}, taken, stale)

    return Plan(
        script, parse, server.setup, changes=not check, seconds=seconds, fresh_login=not (check or state.server)
    )


def _assemble(step: _Step) -> None:
    change, assembly = step.change, step.assembly
    if change.new:
        assembly.session(change.new, step.mark)
    elif change.live:
        assembly.revise(change.live)
        for live_pane, pane in change.unrun:
            assembly.run_again(live_pane, pane)
        assembly.more_windows(change.live, change.windows)
        for live, plan, panes in change.panes:
            assembly.more_panes(live, plan, panes)


def _tidying(step: _Step, state: ServerState) -> str:
    """Shell that settles the records once it is known whether the step was done."""
    spawner, new = step.assembly.spawner, step.change.new
    replaced = replacing(state, step.change.name, [pane.job for pane in new.panes]) if new else ":"
    if replaced == ":" and not spawner.new_jobs:
        return ""
    failed = spawner.discarding if new else ":"
    return f'case $nx_sourced in *"{step.mark} done"*) {replaced} ;; *) {failed} ;; esac'


def _gate(step: _Step, remote: bool, check: bool) -> str:
    """Shell that sets the variable named by the step's mark if the step may go ahead, and otherwise says why not."""
    new, directories = step.change.new, list(dict.fromkeys(step.assembly.directories))

    def exists(directory: str) -> str:
        path = quote_path(directory)
        return f"{{ [ -d {path} ] && [ -x {path} ] || ! printf '%s\\n' \"{step.mark} directory \"{path}; }}"

    tests = list(map(exists, directories))
    if new and new.before_script:  # which may make the other directories
        login = f"{DEFINE_LOGIN_ENVIRONMENT}\nnx_login_environment; " * remote
        run = f"{login}cd {quote_path(new.start_directory)} && exec {' '.join(map(quote, new.before_script))}"
        last_line = '"$(printf \'%s\\n\' "$nx_said" | tail -n 1)"'
        failed = f"printf '%s\\n' \"{step.mark} script status $?: \"{last_line}"
        tests = [
            exists(new.start_directory),
            *([] if check else [f"{{ nx_said=$(exec 2>&1\n{run}) || ! {failed}; }}", *tests]),
        ]
    return f"{step.mark}=; {' && '.join([*tests, f'{step.mark}=1'])}"


def _sourcing(steps: Sequence[_Step], mark: str) -> str:
    """A session's commands share a line, so that the first to fail ends them. What it leaves half made is removed."""
    making, tidying = [], []
    for step in steps:
        making.append(
            (" ; ".join([*step.assembly.commands, f"display-message -p {word(f'{step.mark} done')}"]), step.mark)
        )
        if step.change.new:
            session = word(f"={step.change.name}:")
            unfinished = word(f"#{{==:#{{@nx_unfinished}},{step.mark}}}")
            tidying.append(f"if-shell -F -t {session} {unfinished} {word(f'kill-session -t {session}')}")
    gates = dict(making)
    lines = [*spawning(list(gates)), *tidying, f"display-message -p {word(f'{mark} {SERVER}')}"]
    feed = [f'[ -z "${gates[line]}" ] || ' if line in gates else "" for line in lines]
    printing = "\n".join(f"{gate}printf '%s\\n' {quote(line)}" for gate, line in zip(feed, lines))
    any_passed = "".join(f"${step.mark}" for step in steps)
    feeding = f'[ -z "{any_passed}" ] || nx_sourced=$({{\n{printing}\n}} | nx_source 2>&1)'
    return f"{DEFINE_SOURCE}\nnx_sourced=\n{feeding}\nprintf '%s\\n' \"$nx_sourced\""


def _problem(step: _Step, said: str, check: bool) -> str:
    if found := re.search(rf"^{step.mark} (directory|script) (.*)$", said, re.MULTILINE):
        if found[1] == "script":
            return f"before_script failed with {found[2].rstrip(': ')}"
        return f"The directory {found[2]} does not exist" + " (start_directory)" * step.change.declared
    if not check and f"{step.mark} done\n" not in said:
        complaints = [line for line in said.splitlines() if line and not re.match("nx[0-9a-f]{16}", line)]
        return f"tmux failed: {'; '.join(dict.fromkeys(complaints))[:500]}"
    if any(f"{pane} untyped\n" in said for pane in step.assembly.typed_panes):
        return "It was made, but a pane did not take its commands: its shell has ended, or has no line editor"
    return ""
