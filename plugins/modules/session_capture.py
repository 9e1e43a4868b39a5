#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: session_capture
short_description: Read a session's output
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
  - nexus.fleet.node.targets
description:
  - Returns the last lines of a session, with wrapped lines joined and without the blank rows below them.
options:
  lines:
    description: How many lines. V(0) means all the scrollback.
    type: int
    default: 30
  color:
    description: Keep the escape sequences for colours.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Read the end of the build
  nexus.fleet.session_capture:
    name: build
    lines: 100
  register: build

- name: Show it
  ansible.builtin.debug:
    msg: "{{ build.sessions[0].text }}"
"""

RETURN = r"""
sessions:
  description: The sessions that were read.
  returned: always
  type: list
  elements: dict
  contains:
    name: {description: As it was given., type: str}
    mux: {description: The multiplexer that holds it., type: str}
    text: {description: The lines; a newline ends each., type: str}
failures:
  description: The sessions that could not be served, each with its C(name), C(mux), C(error) and C(msg).
  returned: when there are any
  type: list
  elements: dict
"""

from ..module_utils.node import Node
from ..module_utils.operations.capture import capture
from ..module_utils.wiring import NODE_OPTIONS, TARGET_OPTIONS, Options, Result, report, run_module, targets

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    **TARGET_OPTIONS,
    "lines": {"type": "int", "default": 30},
    "color": {"type": "bool", "default": False},
}


def run(node: Node, options: Options, check: bool) -> Result:
    outcome = capture(node, targets(options), options["lines"], options["color"])
    return report(outcome, False, lambda lines: {"text": "\n".join([*lines, ""])})


def main() -> None:
    run_module(ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
