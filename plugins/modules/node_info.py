#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_info
short_description: Report a node's tmux, its tmux.conf and its login
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
  - nexus.fleet.tmux_conf
description:
  - Reports what C(nx nodes ls) and C(nx doctor) show, in one round trip. A missing tmux is a result, not a failure.
options:
  gather:
    description: The topics, each of which is a key of the result. With an empty list the node is not contacted.
    type: list
    elements: str
    choices: [tmux, conf, server, start_up, exit_unattached, account, charset, logout, package_manager, missing_tools]
    default: [tmux, conf]
"""

EXAMPLES = r"""
- name: Look for drift
  nexus.fleet.node_info:
  register: node
  failed_when: node.conf != 'ok'
"""

RETURN = r"""
source:
  description: The inventory source that first named the host.
  returned: success
  type: str
tmux:
  description: The program.
  returned: when gathered
  type: dict
  contains:
    path: {description: Empty if tmux is missing., type: str, sample: /usr/bin/tmux}
    version: {description: As it prints it., type: str, sample: 3.3a}
    problem: {description: Why it cannot be used; empty if it can., type: str}
conf:
  description: V(ok), V(drift) or V(missing).
  returned: when gathered
  type: str
server:
  description: The nexus server.
  returned: when gathered
  type: dict
  contains:
    running: {description: Whether there is one., type: bool}
    version: {description: Differs from the program's after an upgrade., type: str}
    problem: {description: Why the program cannot talk to it; empty if it can., type: str}
start_up:
  description: How the login of a job goes. It is tried in a tmux server of its own.
  returned: when gathered
  type: dict
  contains:
    state: {description: "V(ok); or it V(asks), V(ends) before its prompt, or is V(slow).", type: str}
    question: {description: What it asks., type: str}
exit_unattached:
  description: The files of the user's own tmux that turn C(exit-unattached) on.
  returned: when gathered
  type: list
  elements: str
account:
  description: Whom the sessions belong to.
  returned: when gathered
  type: dict
  contains:
    user: {description: The user's name., type: str}
    root: {description: Whether that is root., type: bool}
charset:
  description: The character set of the locale that a session gets.
  returned: when gathered
  type: str
  sample: UTF-8
logout:
  description: What systemd-logind does when the user logs out.
  returned: when gathered
  type: dict
  contains:
    user: {description: The user's name., type: str}
    kills: {description: Whether it ends what the login started., type: bool}
    lingers: {description: Whether the user's own service manager stays., type: bool}
    scope: {description: Whether a server can start in a user scope., type: bool}
    remedy: {description: What makes sessions outlive a logout; empty if they do., type: str}
package_manager:
  description: What would install tmux. Empty if none is known, or if O(tmux) names a binary of the user's own.
  returned: when gathered
  type: str
  sample: apt
missing_tools:
  description: The utilities that Nexus needs and the node lacks.
  returned: when gathered
  type: list
  elements: str
"""

from dataclasses import is_dataclass

from ..module_utils.ansible_adapter import NODE_OPTIONS, Options, Result
from ..module_utils.mux.registry import nexus_server
from ..module_utils.node import Node
from ..module_utils.operations.node_info import TOPICS, inspect

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    "gather": {"type": "list", "elements": "str", "choices": list(TOPICS), "default": ["tmux", "conf"]},
}


def run(node: Node, options: Options, check: bool) -> Result:
    found = inspect(node, options["gather"])
    if "conf" in found:
        conf_file = nexus_server(node.settings).conf_file
        found["conf"] = conf_file.compare(found["conf"], options["content"], node.name, options["fleet"]).state
    if "logout" in found:
        found["logout"] = {**vars(found["logout"]), "remedy": found["logout"].remedy}
    if "package_manager" in found and node.settings.tmux:
        found["package_manager"] = ""
    facts = {topic: vars(value) if is_dataclass(value) else value for topic, value in found.items()}
    return {"changed": False, "source": options["source"], **facts}
