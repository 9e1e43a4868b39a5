#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: agent_transcript
short_description: Read a coding agent's conversation
version_added: 0.2.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node.agent
  - nexus.fleet.node
  - nexus.fleet.node.targets
description:
  - Reads the files of Claude Code, Codex, Gemini CLI or opencode on the node. What tools have printed is left out.
options:
  last:
    description: Only the last answer.
    type: bool
    default: false
  prompt:
    description: End with the turn of this prompt, although others may have followed.
    type: str
    default: ''
"""

EXAMPLES = r"""
- name: What has it found?
  nexus.fleet.agent_transcript:
    name: review
    last: true
  register: review
"""

RETURN = r"""
sessions:
  description: The sessions that were read.
  returned: always
  type: list
  elements: dict
  contains:
    name: {description: As it was given., type: str}
    agent: {description: Which agent it is., type: str}
    conversation: {description: Its id; null if none has begun., type: str}
    answer: {description: The words with which the last turn has ended; null if there are none., type: str}
    messages:
      description: Unless O(last). Each has a C(text) and a C(role),
        which is V(user), V(agent), V(tool), V(error) or V(notice).
      type: list
      elements: dict
    lines: {description: The same as plain text., type: list, elements: str}
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS, TARGET_OPTIONS

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    **TARGET_OPTIONS,
    "last": {"type": "bool", "default": False},
    "prompt": {"type": "str", "default": ""},
}
