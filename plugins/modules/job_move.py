#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: job_move
short_description: Run queued, exited or lost jobs on another node
version_added: 0.2.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
  - nexus.fleet.node.targets
description:
  - A job that was submitted joins the other node's queue, and any other starts there at once.
  - It keeps its name, command and variables. Its old record goes to the history of the node that it leaves.
  - The task needs C(run_once), and both nodes in its play.
attributes:
  async:
    description: Can run under the C(async) keyword.
    support: none
    details: The controller deals with several hosts at once.
options:
  to:
    description: The inventory host that gets the jobs.
    type: str
    required: true
  directory:
    description: Where they start there. By default where they did.
    type: str
    default: ''
  copies:
    description:
      - For each host, and each directory that was pushed to it for a job, where O(to) now has a copy of that.
      - Such a job is not moved without one.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Give gpu2 a job that waits
  nexus.fleet.job_move:
    name: train-7
    to: gpu2
  run_once: true
"""

RETURN = r"""
nodes:
  description:
    - As JSON, each host's C(sessions) that have left it, with C(name), C(mux), C(to) and C(directory).
    - One of its C(failures) has C(copy) if the job waits for a copy of that directory.
  returned: always
  type: str
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS, TARGET_OPTIONS

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    **TARGET_OPTIONS,
    "to": {"type": "str", "required": True},
    "directory": {"type": "str", "default": ""},
    "copies": {"type": "dict", "default": {}},
}
