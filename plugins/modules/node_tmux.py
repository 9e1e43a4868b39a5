#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_tmux
short_description: Install tmux, or make a node ready for sessions
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
description:
  - The steps of the role C(nexus.fleet.node). Unlike M(ansible.builtin.package), they need no Python on the node.
options:
  state:
    description:
      - V(installed) installs tmux if it is missing. It needs root, except with Homebrew.
      - V(ready) verifies tmux 3.0 or later, makes Nexus's directories and sees to lingering.
        Run it as the user who owns the sessions.
    type: str
    choices: [installed, ready]
    default: ready
  package_manager:
    description: Required for O(state=installed). M(nexus.fleet.node_info) finds it.
    type: str
    choices: [apt, dnf, apk, pacman, zypper, homebrew]
  resume_on_boot:
    description:
      - Whether the user's crontab has a line that resumes the queue at boot, and the jobs that have a restart policy.
      - By default the crontab is left alone.
    type: bool
    version_added: 0.2.0
  linger:
    description: Turn lingering on, if systemd would end the user's processes at logout.
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Install tmux
  nexus.fleet.node_tmux:
    state: installed
    package_manager: apt
  become: true

- name: Make the node ready
  nexus.fleet.node_tmux:
"""

RETURN = r"""
installed:
  description: Whether this task installed tmux.
  returned: for O(state=installed)
  type: bool
version:
  description: The version of tmux.
  returned: for O(state=ready)
  type: str
  sample: 3.3a
began_lingering:
  description: Whether this task turned lingering on.
  returned: for O(state=ready)
  type: bool
advice:
  description: What is left to do for sessions to outlive a logout. Empty if they do.
  returned: for O(state=ready)
  type: str
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS, Options, Result, run_module
from ..module_utils.errors import Invalid
from ..module_utils.mux.registry import nexus_server
from ..module_utils.node import Node
from ..module_utils.operations import bootstrap
from ..module_utils.packages import MANAGERS

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    "state": {"type": "str", "choices": ["installed", "ready"], "default": "ready"},
    "package_manager": {"type": "str", "choices": list(MANAGERS)},
    "linger": {"type": "bool", "default": True},
    "resume_on_boot": {"type": "bool"},
}


def run(node: Node, options: Options, check: bool) -> Result:
    if options["state"] == "installed":
        if not options["package_manager"]:
            raise Invalid("state=installed needs a package_manager.")
        installed = bootstrap.install(node, options["package_manager"], check)
        return {"changed": installed, "installed": installed}
    ready = bootstrap.prepare(node, options["linger"], check)
    wanted = options["resume_on_boot"]
    edited_crontab = wanted is not None and node.run(nexus_server(node.settings).resume_at_boot(wanted, check))
    return {
        "changed": ready.made_directories or ready.began_lingering or edited_crontab,
        "version": ready.version,
        "began_lingering": ready.began_lingering,
        "advice": ready.remedy and f"systemd will end the sessions on {node.name} at logout: {ready.remedy}",
    }


def main() -> None:
    run_module(ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
