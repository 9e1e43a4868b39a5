#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: report
short_description: Print another module's result in words
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
description:
  - Prints what a module of this collection has returned, and fails or is unreachable if that result was.
  - So a playbook can put a failure off until it has published the result. It contacts no host.
attributes:
  check_mode:
    description: Can run in check mode.
    support: full
options:
  result:
    description: The registered result.
    type: dict
  results:
    description:
      - In place of O(result), each host's by its name, as P(nexus.fleet.results#lookup) gives them. Use C(run_once).
      - The lines are then printed as plain text, which AWX shows whole.
      - The task does not fail, but returns RV(failures).
    type: dict
    version_added: 0.2.0
  did:
    description: What the task did to each session, such as V(Killed).
    type: str
    default: ''
  would:
    description: The same for check mode, such as V(Would kill).
    type: str
    default: ''
    version_added: 0.2.0
  otherwise:
    description: What to print when the result holds nothing.
    type: str
    default: Nothing to report
  tolerate:
    description: Kinds of error that are no failure, such as V(not_found).
    type: list
    elements: str
    default: []
  tolerate_some:
    description: Kinds of error that are no failure if some host has succeeded.
    type: list
    elements: str
    default: []
    version_added: 0.2.0
"""

EXAMPLES = r"""
- name: List the sessions
  nexus.fleet.session_info:
  register: found

- name: Show them
  nexus.fleet.report:
    result: "{{ found }}"
    otherwise: No active sessions
"""

RETURN = r"""
msg:
  description: The lines; after a failure, as one text.
  returned: unless they were printed as plain text
  type: raw
failures:
  description: By host, each failure as a O(result) for a later task.
  returned: for O(results)
  type: dict
"""

ARGUMENT_SPEC = {
    "result": {"type": "dict"},
    "results": {"type": "dict"},
    "did": {"type": "str", "default": ""},
    "would": {"type": "str", "default": ""},
    "otherwise": {"type": "str", "default": "Nothing to report"},
    "tolerate": {"type": "list", "elements": "str", "default": []},
    "tolerate_some": {"type": "list", "elements": "str", "default": []},
}
