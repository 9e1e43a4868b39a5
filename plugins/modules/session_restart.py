#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: session_restart
short_description: Run a session's command again
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
  - nexus.fleet.node.targets
description:
  - Runs the command of an exited or lost session again, with its directory, environment, log and record.
  - A workspace's pane gets its commands again.
  - The scrollback stays, and a line marks where the new run begins.
  - A job that was submitted goes back into the queue.
options:
  only:
    description: Restart only those that have failed or are lost. With no O(name) or O(targets), all such sessions.
    type: list
    elements: str
    choices: [failed, lost]
    default: []
    version_added: 0.2.0
  environment:
    description: Variables to add or change, for this run and later ones.
    type: dict
    default: {}
    version_added: 0.2.0
  force:
    description: Stop the command first if it still runs. Without this, that is an error.
    type: bool
    default: false
  grace:
    description: With O(force), the most seconds from SIGTERM to SIGKILL. By default 10.
    type: float
"""

EXAMPLES = r"""
- name: Pick up the new code
  nexus.fleet.session_restart:
    name: api
    force: true
    grace: 10
"""

RETURN = r"""
sessions:
  description: The sessions that were restarted, each with its C(name), its C(mux), and whether it is C(queued) now.
  returned: always
  type: list
  elements: dict
"""

from ..module_utils.ansible_adapter import (
    NODE_OPTIONS,
    TARGET_OPTIONS,
    Options,
    Result,
    from_options,
    report,
    run_module,
    targets,
)
from ..module_utils.jobs.stop import Stop
from ..module_utils.launch_options import variables
from ..module_utils.node import Node
from ..module_utils.operations.lifecycle import ended_badly, restart

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    **TARGET_OPTIONS,
    "only": {"type": "list", "elements": "str", "choices": ["failed", "lost"], "default": []},
    "environment": {"type": "dict", "default": {}},
    "force": {"type": "bool", "default": False},
    "grace": {"type": "float"},
}


def run(node: Node, options: Options, check: bool) -> Result:
    if options["only"]:
        named = ended_badly(node, targets(options) if options["name"] or options["targets"] else None, options["only"])
    else:
        named = targets(options)
    outcome = restart(node, named, from_options(Stop, options), variables(options["environment"]), check)
    return report(outcome, bool(outcome.done), lambda queued: {"queued": queued})


def main() -> None:
    run_module(ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
