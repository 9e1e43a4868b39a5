# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: variables
short_description: Environment variables from a survey's text
version_added: 0.1.0
author: The Nexus maintainers
description:
  - Reads one C(NAME=VALUE) from each line. The value is all the rest of its line. A dictionary passes as it is.
options:
  _input:
    description: The lines, or a dictionary.
    type: raw
    required: true
"""

EXAMPLES = r"""
- name: Start a session with the variables that were typed
  nexus.fleet.session:
    name: api
    environment: "{{ typed | nexus.fleet.variables }}"
"""

RETURN = r"""
_value:
  description: The variables.
  type: dict
"""

from typing import Any

from ansible.errors import AnsibleFilterError


def variables(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    found = {}
    for number, line in enumerate(given.replace("\r\n", "\n").split("\n"), 1):
        name, equals, value = line.partition("=")
        if equals and name.strip().isidentifier():
            found[name.strip()] = value
        elif line.strip():
            raise AnsibleFilterError(f"Line {number} of the environment is not NAME=VALUE.")
    return found


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"variables": variables}
