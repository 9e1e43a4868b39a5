# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: hosts
short_description: The hosts of a play that must not succeed by having none
version_added: 0.2.0
author: The Nexus maintainers
description:
  - Gives the pattern for the keyword C(hosts), or V(all) if it is empty.
  - It is an error if the pattern has a name that the inventory lacks, or if no host is left within the limit.
    A slice of an AWX job may lack any host.
options:
  _terms:
    description: A host pattern, or a list of them.
    type: raw
    required: true
  named:
    description: An empty pattern is an error too, unless there is a limit.
    type: bool
    default: false
  spare_local:
    description: Leave the host V(local) of C(fleet.toml) out, as nx does, unless that file or the pattern names it.
    type: bool
    default: false
  one_job:
    description: Why the hosts cannot be shared among the slices of an AWX job. If given, such a slice is an error.
    type: str
    default: ''
"""

EXAMPLES = r"""
- name: Stop the service where somebody has asked for it
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default(''), named=true) }}"
"""

RETURN = r"""
_raw:
  description: For the keyword C(hosts).
  type: list
  elements: str
"""

from typing import Any

from ansible import context
from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils import advice
from ..module_utils.errors import Invalid
from ..plugin_utils.host_patterns import check_host_pattern, patterns_to_change
from ..plugin_utils.playbooks import awx
from ..plugin_utils.playbooks.host_matching import HostMatcher, joined
from ..plugin_utils.request import REQUEST


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: Any = None, **options: Any) -> list[str]:
        given = [str(term).strip() for term in self._flatten(terms) if term is not None]
        pattern = joined(given) if len(given) > 1 else "".join(given)
        spared = patterns_to_change(pattern or "all", variables["groups"]) if options.get("spare_local") else None
        patterns = spared or [pattern or "all"]
        if REQUEST not in variables and not context.CLIARGS.get("syntax"):  # nx makes its own checks
            self.set_options(direct=options)
            advice.use_door(awx.door(variables.get))
            try:
                self._check(patterns, bool(pattern), variables)
            except Invalid as error:
                raise AnsibleLookupError(str(error)) from None
        return patterns

    def _check(self, patterns: list[str], is_given: bool, variables: Any) -> None:
        limit, is_slice = str(variables.get("ansible_limit") or ""), awx.is_slice(variables.get)
        for each in filter(None, (patterns[0], limit)):
            check_host_pattern(each)
        if self.get_option("named") and not (is_given or limit):
            raise Invalid(f"Name the nodes in {advice.NAME_NODES}, or set a limit.")
        matcher = HostMatcher(self._loader, variables["groups"], is_slice)
        if is_slice and (reason := self.get_option("one_job")) and not matcher.is_one_host(patterns[0]):
            raise Invalid(f"This template cannot be sliced, since {reason}. Set its Job Slicing to 1.")
        matcher.hosts(patterns, limit)
