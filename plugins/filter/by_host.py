# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: by_host
short_description: A module's result for each host that it served
version_added: 0.1.0
author: The Nexus maintainers
description:
  - Gives one shape for a task that ran on one host and for one that fanned out.
positional: host
options:
  _input:
    description: The registered result.
    type: dict
    required: true
  host:
    description: The host that registered it.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Publish the result
  ansible.builtin.set_stats:
    data:
      sessions: "{{ found | nexus.fleet.by_host(inventory_hostname) }}"
"""

RETURN = r"""
_value:
  description: The result of each host, by its name.
  type: dict
"""

from typing import Any

from ..plugin_utils.playbooks.results_by_host import by_host


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"by_host": by_host}
