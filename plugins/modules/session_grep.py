#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: session_grep
short_description: Search the scrollback of a node's sessions
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
description:
  - Searches every pane's scrollback on the node, with wrapped lines joined. Only the matches travel.
  - Except under C(async), it also searches the conversations of coding agents.
options:
  pattern:
    description: A POSIX extended regular expression for one line.
    type: str
    required: true
  ignore_case:
    description: Match upper and lower case alike.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Which jobs ran out of memory?
  nexus.fleet.session_grep:
    pattern: out of memory|OOM
  register: found
"""

RETURN = r"""
matches:
  description: The lines that match, oldest first within each pane.
  returned: success
  type: list
  elements: dict
  contains:
    name: {description: The session., type: str}
    mux: {description: The multiplexer that holds it., type: str}
    pane: {description: The window's and the pane's index., type: str, sample: "0.1"}
    line: {description: The whole line., type: str}
unanswered:
  description: The node's multiplexers that cannot be searched, each with its C(mux), C(error) and C(msg).
  returned: success
  type: list
  elements: dict
place:
  description: As M(nexus.fleet.session_info) returns it.
  returned: success
  type: str
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS, Options, Result, from_options, run_module, unanswered
from ..module_utils.model import Search
from ..module_utils.node import Node
from ..module_utils.operations.listing import grep

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    "pattern": {"type": "str", "required": True},
    "ignore_case": {"type": "bool", "default": False},
}


def run(node: Node, options: Options, check: bool) -> Result:
    found = grep(node, from_options(Search, options))
    matches = [{**vars(match), "mux": mux} for mux, each in found.matches.items() for match in each]
    return {"changed": False, "matches": matches, "unanswered": unanswered(found.failed), "place": found.place}


def main() -> None:
    run_module(ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
