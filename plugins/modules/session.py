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
description:
  - Starts a detached session, unless one of that name exists, or kills it.
  - The session keeps 100,000 lines of history, and its output and exit status remain after its command has ended.
attributes:
  diff_mode:
    description: Shows the sessions that are added or removed.
    support: full
options:
  state:
    description: Whether the session should exist. One that exists is left as it is, whatever it runs.
    type: str
    choices: [present, absent]
    default: present
  command:
    description:
      - A shell line. It runs in the login shell if that is bash or zsh, and otherwise in C(sh).
      - With neither this nor O(argv), the session runs the login shell.
    type: str
    default: ''
  argv:
    description: A program and its arguments, which no shell reads.
    type: list
    elements: str
    default: []
  directory:
    description:
      - Where the command starts. It must exist. C(~) is the node's home.
      - A relative path, and the default, start at that home; on a local connection, at the current directory.
    type: str
    default: ''
  environment:
    description: Variables for the session.
    type: dict
    default: {}
  node_environment:
    description: Further variables for each inventory host, by its name. This serves a task that fans out.
    type: dict
    default: {}
  log:
    description: A file on the node, with mode 0600 if new, that gets all the output and then C([exited STATUS]).
    type: str
    default: ''
  auto_reap:
    description: Remove the session when its command exits with status 0.
    type: bool
    default: false
  await_follower:
    description: Hold the command for up to 10 seconds, until a client is attached that will see its first line.
    type: bool
    default: false
  resume:
    description: For a coding agent, the argv that a restore runs instead. The word V({id}) is the conversation's id.
    type: list
    elements: str
    default: []
  grace:
    description: With O(state=absent), send SIGTERM first and wait up to this many seconds for the programs to end.
    type: float
    default: 0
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
  description: The sessions that were started or killed, each with its C(name) and C(mux).
  returned: always
  type: list
  elements: dict
failures:
  description: The sessions that could not be served, each with its C(name), C(mux), C(error) and C(msg).
  returned: when there are any
  type: list
  elements: dict
"""

from typing import Any

from ..module_utils.model import Launch
from ..module_utils.node import Node
from ..module_utils.operations import lifecycle
from ..module_utils.operations.outcome import Outcome
from ..module_utils.wiring import NODE_OPTIONS, TARGET_OPTIONS, Options, Result, difference, report, run_module, targets

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    **TARGET_OPTIONS,
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "command": {"type": "str", "default": ""},
    "argv": {"type": "list", "elements": "str", "default": []},
    "directory": {"type": "str", "default": ""},
    "environment": {"type": "dict", "default": {}},
    "node_environment": {"type": "dict", "default": {}},
    "log": {"type": "str", "default": ""},
    "auto_reap": {"type": "bool", "default": False},
    "await_follower": {"type": "bool", "default": False},
    "resume": {"type": "list", "elements": "str", "default": []},
    "grace": {"type": "float", "default": 0},
}


def run(node: Node, options: Options, check: bool) -> Result:
    outcome: Outcome[Any]
    if options["state"] == "absent":
        outcome = lifecycle.kill(node, targets(options), options["grace"], check).ignoring_missing()
        return {**report(outcome, bool(outcome.done)), "diff": difference(removed=outcome.done)}
    environment = {**options["environment"], **options["node_environment"].get(node.name, {})}
    launch = Launch(
        command=options["command"],
        argv=tuple(options["argv"]),
        directory=node.path(options["directory"]),
        environment={str(name): str(value) for name, value in environment.items()},
        log=options["log"] and node.path(options["log"]),
        auto_reap=options["auto_reap"],
        resume=tuple(options["resume"]),
        await_follower=options["await_follower"],
    )
    outcome = lifecycle.create(node, targets(options), launch, check)
    made = Outcome({target: new for target, new in outcome.done.items() if new}, outcome.failed)
    return {**report(made, bool(made.done)), "diff": difference(added=made.done)}


def main() -> None:
    run_module(ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
