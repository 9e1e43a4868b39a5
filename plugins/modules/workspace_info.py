#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: workspace_info
short_description: Describe a node's sessions exactly enough to make them again
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
description:
  - Returns each session with its windows, panes, layouts, directories and command lines, as a snapshot holds them.
  - M(nexus.fleet.snapshot_file) joins the answers of several hosts into a snapshot.
options:
  secrets:
    description: Include the values of the variables that panes were started with. Use C(no_log) with this.
    type: bool
    default: false
  scrollback:
    description: Include each pane's history. It needs O(secrets).
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Describe the sessions
  nexus.fleet.workspace_info:
  register: found
"""

RETURN = r"""
sessions:
  description: Each session's C(name), C(directory), C(command) and C(windows).
  returned: success
  type: list
  elements: dict
fates:
  description: What became of the sessions and jobs that the node has had, for M(nexus.fleet.snapshot_file).
  returned: success
  type: dict
server_id:
  description: Differs after the tmux server has restarted. Empty when none runs.
  returned: success
  type: str
timestamp:
  description: When the node was asked.
  returned: success
  type: str
place:
  description: Equal for two inventory names that lead to the same sessions.
  returned: success
  type: str
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS, Options, Result, run_module
from ..module_utils.node import Node
from ..module_utils.operations.workspace import describe
from ..module_utils.workspace.spec import as_data, moment

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    "secrets": {"type": "bool", "default": False},
    "scrollback": {"type": "bool", "default": False},
}


def run(node: Node, options: Options, check: bool) -> Result:
    asked = moment()
    place, server_id, snapshot, fates = describe(node, options["scrollback"] and options["secrets"])
    sessions = [
        {
            **as_data(each.spec if options["secrets"] else each.spec.without_secrets()),
            "directory": each.directory,
            "command": each.command,
        }
        for each in snapshot.sessions
    ]
    found = {"sessions": sessions, "fates": fates.as_data(), "server_id": server_id}
    return {"changed": False, **found, "timestamp": asked, "place": place}


def main() -> None:
    run_module(ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
