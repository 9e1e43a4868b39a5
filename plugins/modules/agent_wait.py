#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: agent_wait
short_description: Wait for a coding agent's state
version_added: 0.2.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node.agent
  - nexus.fleet.node
  - nexus.fleet.node.targets
description:
  - Looks twice a second. It fails with C(error=timed_out) when the time is up, and at once if no agent runs.
  - Just after a prompt an agent may still be idle, so wait for V(busy) first, or see that the transcript has an answer.
  - In check mode it looks only once.
options:
  states:
    description: Any of these ends the wait. M(nexus.fleet.agent_info) has them all.
    type: list
    elements: str
    default: [idle]
  timeout:
    description: The most seconds to wait for each session.
    type: float
    default: 3600
"""

EXAMPLES = r"""
- name: Wait until it has finished, or needs somebody
  nexus.fleet.agent_wait:
    name: review
    states: [idle, blocked, error, over-limit]
"""

RETURN = r"""
sessions:
  description: The agents for which the wait is over, as M(nexus.fleet.agent_info) returns them.
  returned: always
  type: list
  elements: dict
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS, TARGET_OPTIONS

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    **TARGET_OPTIONS,
    "states": {"type": "list", "elements": "str", "default": ["idle"]},
    "timeout": {"type": "float", "default": 3600},
}
