#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: agent_answer
short_description: Answer a coding agent's dialog
version_added: 0.2.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node.agent
  - nexus.fleet.node
  - nexus.fleet.node.targets
description:
  - Takes one option of the dialog that O(dialog) names, and checks that the dialog has gone.
  - If the agent asks anything else by then, it answers nothing.
options:
  choice:
    description: The number of the option, or words that only it is or begins with.
    type: str
    required: true
  dialog:
    description: The id of the dialog, as M(nexus.fleet.agent_info) returns it.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: See what it asks
  nexus.fleet.agent_info:
    name: review
  register: seen

- name: Refuse
  nexus.fleet.agent_answer:
    name: review
    dialog: "{{ seen.agents[0].dialog }}"
    choice: "No"
"""

RETURN = r"""
sessions:
  description: Those that were answered, each with its C(name), C(mux), C(pane), C(agent), C(state) and C(option).
  returned: always
  type: list
  elements: dict
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS, TARGET_OPTIONS

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    **TARGET_OPTIONS,
    "choice": {"type": "str", "required": True},
    "dialog": {"type": "str", "required": True},
}
