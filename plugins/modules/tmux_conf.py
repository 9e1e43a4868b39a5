#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: tmux_conf
short_description: Keep a node's tmux.conf as the template says
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
  - nexus.fleet.tmux_conf
description:
  - Writes C(~/.config/nexus/tmux.conf) once the node's tmux has accepted it, keeps a backup of the old file, and
    reloads a live server. Check mode with diff is the drift report.
"""

EXAMPLES = r"""
- name: Mend tmux.conf
  nexus.fleet.tmux_conf:
  vars:
    tmux_conf_mouse: false
"""

RETURN = r"""
conf:
  description: The file before the task, V(ok), V(drift) or V(missing).
  returned: success
  type: str
backup:
  description: Where the old file is kept. Empty if none was replaced.
  returned: success
  type: str
reloaded:
  description: Whether a live server read the new file without complaint.
  returned: success
  type: bool
reload_problem:
  description: What a live server said against it, or against the user's overrides.
  returned: success
  type: str
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS, Options, Result
from ..module_utils.mux.registry import nexus_server
from ..module_utils.node import Node

ARGUMENT_SPEC = {**NODE_OPTIONS}


def run(node: Node, options: Options, check: bool) -> Result:
    conf_file = nexus_server(node.settings).conf_file
    comparison = conf_file.compare(node.run(conf_file.read()), options["content"], node.name, options["fleet"])
    changed, mended = comparison.found != comparison.wanted, conf_file.mend(node, comparison, check)
    result: Result = {"changed": changed, "conf": comparison.state, **vars(mended)}
    if changed:
        result["diff"] = {
            "before_header": f"{node.name}:{conf_file.path} [{comparison.state.upper()}]",
            "before": comparison.found or "",
            "after_header": "the template",
            "after": comparison.wanted,
        }
    return result
