# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: results
short_description: What a task has registered on all the hosts of the play
version_added: 0.2.0
author: The Nexus maintainers
description:
  - Has the hosts that failed or were unreachable too, whether or not the task fanned out. Use it with C(run_once).
options:
  _terms:
    description: The name under which the task has registered its result.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Publish each host's result
  ansible.builtin.set_stats:
    data:
      sessions: "{{ lookup('nexus.fleet.results', 'found') }}"
  run_once: true
"""

RETURN = r"""
_raw:
  description: The result of each host, by its name.
  type: dict
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils.playbooks.results_by_host import by_host

_DROPPED_OUT = {"msg": "It has left the play, at a task above"}


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: Any = None, **options: Any) -> list[Any]:
        return [_of_all_hosts(name, variables) for name in terms]


def _of_all_hosts(name: str, variables: Any) -> dict[str, Any]:
    if "nodes" in variables.get(name, ()):
        return by_host(variables[name], "")
    results = {}
    for host in variables["ansible_play_hosts_all"]:
        results.update(by_host(variables["hostvars"][host].get(name, _DROPPED_OUT), host))
    return results
