#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: session_rename
short_description: Give a session another name
version_added: 0.2.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
  - nexus.fleet.node.targets
description:
  - Renames a session, or a job that is queued or lost. What runs in it goes on, and a queued job keeps its place.
options:
  to:
    description: The new name, which must be free.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Keep the best run
  nexus.fleet.session_rename:
    name: train-3
    to: best
"""

RETURN = r"""
sessions:
  description: The session, with its old C(name), its C(mux), and the new name in C(to).
  returned: always
  type: list
  elements: dict
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS, TARGET_OPTIONS, Options, Result, report, run_module, targets
from ..module_utils.errors import Invalid
from ..module_utils.node import Node
from ..module_utils.operations.lifecycle import rename

ARGUMENT_SPEC = {**NODE_OPTIONS, **TARGET_OPTIONS, "to": {"type": "str", "required": True}}


def run(node: Node, options: Options, check: bool) -> Result:
    target, *others = targets(options)
    if others:
        raise Invalid("Only one session of a node can have that name.")
    outcome = rename(node, target, options["to"], check)
    return report(outcome, bool(outcome.done), lambda _: {"to": options["to"]})


def main() -> None:
    run_module(ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
