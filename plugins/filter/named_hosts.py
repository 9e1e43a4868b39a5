# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: named_hosts
short_description: The hosts of a play that must not default to the whole inventory
version_added: 0.2.0
author: The Nexus maintainers
description:
  - Gives the pattern; or V(all) if there is none but a limit. With neither, it is an error.
positional: limit
options:
  _input:
    description: A host pattern, or a list of them.
    type: raw
    required: true
  limit:
    description: The variable C(ansible_limit).
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Stop the service where somebody has asked for it
  hosts: "{{ nexus_on | default('') | nexus.fleet.named_hosts(ansible_limit | default('')) }}"
"""

RETURN = r"""
_value:
  description: For the keyword C(hosts).
  type: raw
"""

from typing import Any

from ansible.errors import AnsibleFilterError

from ..plugin_utils.host_patterns import pattern_terms


def named_hosts(pattern: Any, limit: Any) -> Any:
    if pattern and pattern_terms(str(pattern)):
        return pattern
    if limit:
        return "all"
    raise AnsibleFilterError("Name the nodes in nexus_on, or set a limit.")


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"named_hosts": named_hosts}
