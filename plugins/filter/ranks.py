# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: ranks
short_description: Each host's name, rank and the count of hosts, as variables for a session
version_added: 0.1.0
author: The Nexus maintainers
description:
  - Gives what O(nexus.fleet.session#module:node_environment) takes, for the sessions of a broadcast.
options:
  _input:
    description: The hosts, in order.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Start one worker on each host
  nexus.fleet.session:
    name: train
    command: python train.py --rank "$NX_RANK" --of "$NX_COUNT"
    node_environment: "{{ ansible_play_hosts_all | nexus.fleet.ranks }}"
"""

RETURN = r"""
_value:
  description: For each host, C(NX_NODE), C(NX_RANK) (from 0) and C(NX_COUNT).
  type: dict
"""

from typing import Any

from ..plugin_utils.ranks import ranks


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"ranks": ranks}
