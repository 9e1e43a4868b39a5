"""Carrying out a node's changes, in one script and one call of tmux. Each session succeeds or fails by itself."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...differences import Change
from ...errors import NexusError
from ...login import DEFINE_LOGIN_ENVIRONMENT
from ...shell import Plan, Reply, quote, quote_path, token
from .assembly import Assembly
from .creation import spawning
from .notes import SERVER
from .server import Server
from .startup import DEFINE_SOURCE
from .text import word
from .typist import Typist

BEFORE_SCRIPT_SECONDS = 600


@dataclass(frozen=True)
class Built:
    server: str
    errors: dict[str, NexusError]  # by session
    taken: frozenset[str] = frozenset()  # somebody else has just made these


@dataclass(frozen=True)
class _Step:
    change: Change
    mark: str
    assembly: Assembly


def build(server: Server, changes: Sequence[Change], seen_on: str, home: str, check: bool) -> Plan[Built]:
    """`seen_on` is the server whose ids the changes hold. In check mode only the directories are looked at."""
    mark, typist = token(), Typist()
    steps, refused = [], {}
    for number, change in enumerate(changes):
        step = _Step(change, f"{mark}_{number}", Assembly(server, typist, home))
        try:
            _assemble(step)
            steps.append(step)
        except NexusError as error:
            refused[change.name] = NexusError(str(error))
    lines = [_gate(step, server.remote, check) for step in steps]
    if not check:
        if any(step.change.live for step in steps):
            restarted = "{ echo 'its server has just restarted, so nothing was changed'; return 1; }"
            lines.append(f"[ \"$(nx_tmux display-message -p '{SERVER}')\" = {quote(seen_on)} ] || {restarted}")
        lines += [_sourcing(steps, mark), typist.script]
    scripts = sum(bool(step.change.new and step.change.new.before_script) for step in steps)
    script = "\n".join([*lines, "return 0"])
    seconds = 5 + len(script) / 20_000 + typist.seconds + scripts * BEFORE_SCRIPT_SECONDS

    def parse(reply: Reply) -> Built:
        said = server.checked(reply)
        problems = {step.change.name: _problem(step, said, check) for step in steps}
        duplicates = re.findall(r"^duplicate session: (.*)$", said, re.MULTILINE)
        taken = frozenset(name for name in duplicates if problems.get(name))
        errors = {name: NexusError(problem) for name, problem in problems.items() if problem and name not in taken}
        now = re.search(rf"^{mark} (\S+)$", said, re.MULTILINE)
        return Built(now[1] if now else seen_on, {**refused, **errors}, taken)

    return Plan(script, parse, server.setup, changes=not check, seconds=seconds)


def _assemble(step: _Step) -> None:
    change, assembly = step.change, step.assembly
    if change.new:
        assembly.session(change.new, step.mark)
    elif change.live:
        # Before anything is removed, or the session could end with its last window.
        assembly.more_windows(change.live, change.windows)
        for live, plan, panes in change.panes:
            assembly.more_panes(live, plan, panes)
        kinds = {"$": "session", "@": "window", "%": "pane"}
        assembly.commands += [f"kill-{kinds[each[0]]} -t {word(each)}" for each in change.doomed]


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
    return f'{DEFINE_SOURCE}\n[ -z "{any_passed}" ] || {{\n{printing}\n}} | nx_source'


def _problem(step: _Step, said: str, check: bool) -> str:
    if found := re.search(rf"^{step.mark} (directory|script) (.*)$", said, re.MULTILINE):
        if found[1] == "script":
            return f"before_script failed with {found[2].rstrip(': ')}"
        return f"The directory {found[2]} does not exist" + " (start_directory)" * step.change.declared
    # Once its last session has gone, tmux 3.1 can print nothing but this.
    emptied = step.change.outcome == "pruned" and "no current target" in said
    if not (check or emptied) and f"{step.mark} done\n" not in said:
        complaints = [line for line in said.splitlines() if line and not re.match("nx[0-9a-f]{16}", line)]
        return f"tmux failed: {'; '.join(dict.fromkeys(complaints))[:500]}"
    if any(f"{pane} untyped\n" in said for pane in step.assembly.typed_panes):
        return "It was made, but a pane did not take its commands: its shell has ended, or has no line editor"
    return ""
