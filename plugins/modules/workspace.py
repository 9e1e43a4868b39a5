#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: workspace
short_description: Make nodes match a workspace, or restore a snapshot
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
description:
  - Creates the sessions, windows and panes that are missing, and reports what else differs.
  - Only O(prune) ends anything.
  - A workspace is in tmuxp's format, in YAML or JSON, with C(name), C(nodes) and C(sessions) added.
  - A pane whose commands were never typed gets them. A job that has finished by itself is never run again.
attributes:
  async:
    description: Cannot run under the C(async) keyword, since the controller reads the file.
    support: none
  diff_mode:
    description: Shows what is added and removed.
    support: full
options:
  kind:
    description: What the input is. Of a V(snapshot), sessions that exist are left alone.
    type: str
    choices: [workspace, snapshot]
    default: workspace
  src:
    description: A file on the controller. It is never templated.
    type: str
    default: ''
  content:
    description: In place of O(src), the text or the data itself. Ansible templates it like any option.
    type: raw
  variable:
    description: In place of O(src), the name of a variable that holds the text or the data. It is never templated.
    type: str
    default: ''
  label:
    description: What errors call the input that O(variable) holds.
    type: str
    default: ''
  directory:
    description: What C(./) means in a workspace, on the controller's own machine. By default the directory of O(src).
    type: str
    default: ''
  nodes:
    description: A host pattern in place of the workspace's C(nodes). It also narrows those that a session names itself.
    type: str
    default: ''
  default_nodes:
    description: A host pattern for a workspace that names none. By default every host of the task; if empty, an error.
    type: str
  prune:
    description: End the sessions, windows and panes that this workspace made and no longer has.
    type: bool
    default: false
  prune_only:
    description: With O(prune), end only these, as C(prunes) of an earlier check has them.
    type: list
    elements: str
  columns:
    description: The width of a workspace's new windows, from 80 to 1000.
    type: int
    default: 200
  rows:
    description: The height of a workspace's new windows, from 24 to 1000.
    type: int
    default: 50
  only_nodes:
    description: Of a snapshot, only the sessions of these nodes. Globs work.
    type: list
    elements: str
    default: []
  only_sessions:
    description: Of a snapshot, only the sessions with these names. Globs work.
    type: list
    elements: str
    default: []
  to:
    description: Restore onto this host, wherever the sessions were.
    type: str
    default: ''
  progress:
    description: A file on the controller that gets a line of JSON, each host's result, as soon as the host is done.
    type: str
    default: ''
"""

EXAMPLES = r"""
- name: Apply a tmuxp file to every host of the play
  nexus.fleet.workspace:
    src: "{{ playbook_dir }}/dev.yaml"

- name: Declare a session in place
  nexus.fleet.workspace:
    content:
      session_name: monitor
      windows:
        - layout: even-horizontal
          panes: [htop, journalctl -f]

- name: Restore a snapshot
  nexus.fleet.workspace:
    kind: snapshot
    src: ~/.config/nexus/snapshot.json
"""

RETURN = r"""
sessions:
  description:
    - Each session's C(name) and C(outcome), which is V(created), V(changed), V(unchanged) or V(pruned).
    - C(added), C(removed), C(ran), C(differences) and C(notes) say in words what was done and what still differs.
    - C(prunes) has the ids of what is pruned, and C(finished) the exit code of each job that comes back as exited.
  returned: success
  type: list
  elements: dict
failures:
  description: The sessions that could not be served, each with its C(name), C(error) and C(msg).
  returned: when there are any
  type: list
  elements: dict
place:
  description: Equal for two inventory names that lead to the same sessions.
  returned: when the host was read
  type: str
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS

_TEXTS = ("src", "variable", "label", "directory", "nodes", "to", "progress")
ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    **{name: {"type": "str", "default": ""} for name in _TEXTS},
    "kind": {"type": "str", "choices": ["workspace", "snapshot"], "default": "workspace"},
    "content": {"type": "raw"},
    "default_nodes": {"type": "str"},
    "prune": {"type": "bool", "default": False},
    "prune_only": {"type": "list", "elements": "str"},
    "columns": {"type": "int", "default": 200},
    "rows": {"type": "int", "default": 50},
    "only_nodes": {"type": "list", "elements": "str", "default": []},
    "only_sessions": {"type": "list", "elements": "str", "default": []},
}
