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
  recorded:
    description:
      - Read a job's record, which has more than its scrollback. A pane that has none is read as usual.
      - With O(lines=0) it gives about 8 MiB, and a RV(sessions[].cursor) if there is more.
    type: bool
    default: false
  history:
    description: With O(recorded), the last job of that name that was reaped or killed. O(name) may be a job's id.
    type: bool
    default: false
  cursor:
    description: With O(recorded), go on where an earlier task has stopped.
    type: str
    default: ''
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
    missing: {description: What is missing from them and why., type: list, elements: str}
    cursor: {description: Empty unless there is more., type: str}
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS, TARGET_OPTIONS, Options, Result, report, run_module, targets
from ..module_utils.node import Node
from ..module_utils.operations.capture import capture, check_lines, output

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    **TARGET_OPTIONS,
    "lines": {"type": "int", "default": 30},
    "color": {"type": "bool", "default": False},
    "recorded": {"type": "bool", "default": False},
    "history": {"type": "bool", "default": False},
    "cursor": {"type": "str", "default": ""},
}


def run(node: Node, options: Options, check: bool) -> Result:
    lines, color = check_lines(options["lines"]), options["color"]
    if options["recorded"] or options["history"]:
        outcome = output(node, targets(options), lines, color, options["history"], options["cursor"])
    else:
        outcome = capture(node, targets(options), lines, color)
    return report(
        outcome,
        False,
        lambda page: {"text": "\n".join([*page.lines, ""]), "missing": page.missing, "cursor": page.cursor},
    )


def main() -> None:
    run_module(ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
