# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: hosts_to_change
short_description: A host pattern that spares this machine, as nx does
version_added: 0.2.0
author: The Nexus maintainers
description:
  - Leaves the host V(local) of C(fleet.toml) out, unless that file or the pattern names it.
positional: groups
options:
  _input:
    description: A host pattern, or a list of them.
    type: raw
    required: true
  groups:
    description: The variable C(groups).
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Change the fleet
  hosts: "{{ 'all' | nexus.fleet.hosts_to_change(groups) }}"
"""

RETURN = r"""
_value:
  description: For the keyword C(hosts).
  type: list
  elements: str
"""

from typing import Any

from ..plugin_utils.host_patterns import patterns_to_change


def hosts_to_change(pattern: Any, groups: Any) -> list[str]:
    return patterns_to_change(",".join(pattern) if isinstance(pattern, list) else str(pattern), groups)


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"hosts_to_change": hosts_to_change}
