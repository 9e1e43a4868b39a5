#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: snapshot_file
short_description: Join the answers of workspace_info into a snapshot
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
description:
  - Runs on the controller, so use it with C(run_once).
  - Sessions of the earlier snapshot are carried over if their node is unreachable, or its tmux server is gone or new.
attributes:
  check_mode:
    description: Returns the snapshot without writing it.
    support: full
options:
  answers:
    description: The result of M(nexus.fleet.workspace_info) for each host, failures included.
    type: dict
    required: true
  path:
    description: The file, on the controller. It is replaced atomically with mode 0600, and the previous 10 are kept.
    type: str
    default: ''
  earlier:
    description: Without O(path), the name of a variable that may hold the earlier snapshot. It is never templated.
    type: str
    default: ''
  forget:
    description: Carried-over sessions to drop, each as C(NODE/NAME), C(NODE) or C(NAME). Globs work.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Save what the hosts have answered
  nexus.fleet.snapshot_file:
    answers: "{{ lookup('nexus.fleet.results', 'found') }}"
    path: ~/.config/nexus/snapshot.json
  run_once: true
"""

RETURN = r"""
snapshot:
  description: The snapshot, with no environment values and no scrollback.
  returned: success
  type: dict
hosts:
  description:
    - For each host its C(sessions), each with its C(name) and, if it was C(carried) over, the reason.
    - A host that gave no answer also has C(error) and C(msg).
  returned: success
  type: dict
"""

ARGUMENT_SPEC = {
    "answers": {"type": "dict", "required": True},
    "path": {"type": "str", "default": ""},
    "earlier": {"type": "str", "default": ""},
    "forget": {"type": "list", "elements": "str", "default": []},
}
