#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: agent_info
short_description: The coding agents on a node, and what they are doing
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node.agent
  - nexus.fleet.node
description:
  - Finds Claude Code, Codex, Gemini CLI and opencode in the node's panes, and reads each one's state from its own
    files, its hooks, its title and its screen. Rules in the controller's C(~/.config/nexus/agents.yml) come first.
options:
  name:
    description: Only this session, or C(NAME:WINDOW.PANE). It is then reported even if it holds no agent.
    type: str
    default: ''
  mux:
    description: The tmux server to look at. By default the nexus one.
    type: str
    default: ''
"""

EXAMPLES = r"""
- name: Who is waiting for an answer?
  nexus.fleet.agent_info:
  register: seen

- name: Show their questions
  ansible.builtin.debug:
    msg: "{{ seen.agents | selectattr('state', '==', 'blocked') | map(attribute='question') }}"
"""

RETURN = r"""
agents:
  description: One entry for each pane that holds an agent.
  returned: success
  type: list
  elements: dict
  contains:
    name: {description: The session., type: str}
    mux: {description: The multiplexer that holds it., type: str}
    pane: {description: The window's and the pane's index., type: str}
    agent: {description: Which agent it is., type: str, sample: claude}
    state:
      description: V(blocked), V(error), V(over-limit), V(idle), V(user-typing), V(unknown), V(working-background),
        V(busy), V(starting) or V(absent).
      type: str
    seconds: {description: The time in this state; null unless the agent tells it., type: float}
    silent_for: {description: Seconds since its window last printed., type: int}
    question: {description: What a blocked agent asks., type: str}
    subject: {description: "What that is about, such as a command or a file.", type: str}
    options: {description: "The answers, each with its C(number), C(label) and C(detail).", type: list, elements: dict}
    dialog: {description: The id that M(nexus.fleet.agent_answer) takes., type: str}
    reason: {description: The message of an error or a limit., type: str}
    resets: {description: "When a usage limit ends, in the agent's words.", type: str}
    resets_at: {description: The same in UTC., type: str}
    branch: {description: That of the worktree in which it was started., type: str}
    draft: {description: What somebody has typed into its input box., type: str}
    rule: {description: The rule that gave the state., type: str}
    line: {description: The line of the screen that the rule matched., type: str}
place:
  description: As M(nexus.fleet.session_info) returns it.
  returned: success
  type: str
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS

ARGUMENT_SPEC = {**NODE_OPTIONS, "name": {"type": "str", "default": ""}, "mux": {"type": "str", "default": ""}}
