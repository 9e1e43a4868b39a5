#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: session
short_description: Start or kill a session
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
  - nexus.fleet.node.targets
  - nexus.fleet.node.launch
description:
  - Starts a detached session, unless one of that name exists, or kills it.
  - The session keeps 100,000 lines of history, and its output and exit status remain after its command has ended.
  - A session with a command is a job. Its output and its fate are also kept on the node's disk.
  - A queued job counts as a session. Killing it takes it out of the queue.
  - Killing ends every process of the session, and fails if one survives.
attributes:
  diff_mode:
    description: Shows the sessions that are added or removed.
    support: full
options:
  state:
    description: Whether the session should exist.
    type: str
    choices: [present, absent]
    default: present
  if_different:
    description:
      - What to do if the session exists, but has ended, or has another command, O(directory), O(log) or O(environment).
      - V(warn) and V(fail) leave it as it is. V(replace) kills it and starts the new one, if its program is there.
      - Only tmux tells how a session was started.
    type: str
    choices: [warn, fail, replace]
    default: warn
    version_added: 0.2.0
  recreate:
    description: Replace a session that exists, even if it does not differ.
    type: bool
    default: false
    version_added: 0.2.0
  node_environment:
    description: Further variables for each inventory host, by its name. This serves a task that fans out.
    type: dict
    default: {}
  stdin:
    description:
      - What the command reads. V(client) and O(spool) are for C(nx run), which must then serve the job.
    type: str
    choices: [terminal, "null", client]
    default: terminal
  spool:
    description: Keep stdout and stderr exact in the record, until C(nx run) has fetched them.
    type: str
    choices: [none, apart, merged]
    default: none
  agent:
    description:
      - Start this coding agent, such as V(claude), V(codex), V(gemini) or V(opencode), in a conversation of its own.
      - O(command) or O(argv) stands in for its plain command.
    type: str
    default: ''
    version_added: 0.2.0
  prompt:
    description: The agent's first prompt.
    type: str
    default: ''
    version_added: 0.2.0
  worktree:
    description:
      - A branch, which is made if need be. The agent works in a git worktree of O(directory) that has it checked out.
      - Nothing removes that worktree.
    type: str
    default: ''
    version_added: 0.2.0
  resume:
    description:
      - The argv that a restart or a restore runs instead. The word V({id}) is the conversation's id. O(agent) sets it.
    type: list
    elements: str
    default: []
  grace:
    description: When a session is killed or replaced, the most seconds from SIGTERM to SIGKILL. By default 10.
    type: float
"""

EXAMPLES = r"""
- name: Keep the API running
  nexus.fleet.session:
    name: api
    argv: [python, serve.py, --port, "8000"]
    directory: ~/app
    environment:
      MODE: staging

- name: End it
  nexus.fleet.session:
    name: api
    state: absent
"""

RETURN = r"""
sessions:
  description:
    - The sessions that were started or killed, each with its C(name) and C(mux).
    - One that was started has its C(directory), the directory of its C(record), and a C(warning) if that
      could not be made or its start-up waits for somebody. It has C(replaced) if it took another's place.
  returned: always
  type: list
  elements: dict
kept:
  description: The sessions that exist and were left alone, each with its C(name), C(mux) and C(differences), in words.
  returned: for O(state=present)
  type: list
  elements: dict
forgotten:
  description: The names that were not there, which no snapshot will bring back; each with when it was last killed so.
  returned: for O(state=absent)
  type: dict
"""

from ..module_utils import advice
from ..module_utils.ansible_adapter import (
    NODE_OPTIONS,
    TARGET_OPTIONS,
    Options,
    Result,
    difference,
    from_options,
    report,
    run_module,
    targets,
)
from ..module_utils.errors import NexusError, NotFound
from ..module_utils.jobs.stop import Stop
from ..module_utils.launch_options import LAUNCH_OPTIONS, launch_on
from ..module_utils.model import Start, parse_size
from ..module_utils.node import Node
from ..module_utils.operations import existing, lifecycle
from ..module_utils.operations.outcome import Outcome

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    **TARGET_OPTIONS,
    **LAUNCH_OPTIONS,
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "if_different": {"type": "str", "choices": ["warn", "fail", "replace"], "default": "warn"},
    "recreate": {"type": "bool", "default": False},
    "node_environment": {"type": "dict", "default": {}},
    "stdin": {"type": "str", "choices": ["terminal", "null", "client"], "default": "terminal"},
    "spool": {"type": "str", "choices": ["none", "apart", "merged"], "default": "none"},
    "agent": {"type": "str", "default": ""},
    "prompt": {"type": "str", "default": ""},
    "worktree": {"type": "str", "default": ""},
    "resume": {"type": "list", "elements": "str", "default": []},
    "grace": {"type": "float"},
}


def run(node: Node, options: Options, check: bool) -> Result:
    return _kill(node, options, check) if options["state"] == "absent" else _create(node, options, check)


def _kill(node: Node, options: Options, check: bool) -> Result:
    outcome = lifecycle.kill(node, targets(options), from_options(Stop, options), check)
    missing = [target for target, error in outcome.failed.items() if isinstance(error, NotFound)]
    forgotten = {} if check else lifecycle.forget(node, missing)
    result = report(outcome.ignoring_missing(), bool(outcome.done))
    return {**result, "forgotten": forgotten, "diff": difference(removed=outcome.done)}


def _create(node: Node, options: Options, check: bool) -> Result:
    environment = {**options["environment"], **options["node_environment"].get(node.name, {})}
    replaces = options["recreate"] or options["if_different"] == "replace"
    launch = launch_on(
        node,
        {**options, "environment": environment},
        resume=tuple(options["resume"]),
        agent=options["agent"],
        has_first_prompt=bool(options["prompt"]),
        branch=options["worktree"],
    )
    if launch.branch:
        launch = lifecycle.in_worktree(node, targets(options), launch, replaces, check)
    start = Start(parse_size(options["size"]), options["stdin"], options["spool"], options["verify"])
    outcome = lifecycle.create(node, targets(options), launch, start, check)
    made = Outcome({target: new for target, new in outcome.done.items() if new}, outcome.failed)
    if check and made.done:
        node.run(existing.start_check(node, launch, start, check))
    wanted = existing.Wanted(launch, any_directory=not (options["directory"] or node.settings.remote))
    kept = existing.compare(node, [target for target in outcome.done if target not in made.done], wanted).done
    different = {target: each for target, each in kept.items() if each.differences or options["recreate"]}
    if different and replaces:
        for target, new in existing.replace(node, [*different], launch, start, from_options(Stop, options), check):
            made.add(target, new)
            del kept[target]
    elif options["if_different"] == "fail":
        for target in different:
            made.add(target, NexusError(f"{_exists(kept.pop(target))}. To end it and start this one, {advice.REPLACE}"))
    result = report(made, bool(made.done), lambda new: {**vars(new), "directory": launch.directory})
    result["kept"] = [{**vars(target), "differences": each.differences} for target, each in kept.items()]
    if warnings := [f"{node.name}/{target.name}: {_exists(each)}" for target, each in kept.items() if each.differences]:
        result["warnings"] = warnings
    diff = difference(added=[target for target in made.done if target not in different])
    for target, each in different.items():
        diff["before"] += f"session {target.name}: {each.runs} ({'; '.join(each.differences)})\n"
        diff["after"] += f"session {target.name}: {launch.agent or launch.command_line or 'a shell'}\n"
    return {**result, "diff": diff}


def _exists(compared: existing.Compared) -> str:
    return f"The session exists, but {'; '.join(compared.differences)}"


def main() -> None:
    run_module(ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
