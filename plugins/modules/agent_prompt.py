#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: agent_prompt
short_description: Give a coding agent a prompt
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node.agent
  - nexus.fleet.node
  - nexus.fleet.node.targets
description:
  - Pastes the prompt, submits it, and checks that the agent took it. A busy agent queues it, except opencode.
  - It waits for an agent that is starting, and refuses text that the agent would alter or take for a command.
  - It sends nothing to an agent that is blocked, over its limit, being typed to, absent or in an unknown state.
options:
  text:
    description: The prompt.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Hand over the next task
  nexus.fleet.agent_prompt:
    name: review
    text: Run the tests, and fix what fails.
"""

RETURN = r"""
sessions:
  description: The sessions that took the prompt, each with its C(name), C(mux), C(pane), C(agent) and C(state).
  returned: always
  type: list
  elements: dict
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS, TARGET_OPTIONS

ARGUMENT_SPEC = {**NODE_OPTIONS, **TARGET_OPTIONS, "text": {"type": "str", "required": True}}
