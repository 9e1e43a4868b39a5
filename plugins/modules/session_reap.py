#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: session_reap
short_description: Remove sessions that have exited
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
  - nexus.fleet.node.targets
description:
  - Removes the sessions whose panes have all exited. tmux checks that again at the moment of removal.
  - Lost jobs are removed too. A job's record stays in the history.
  - With neither O(name) nor O(targets) it considers every session of the node.
attributes:
  diff_mode:
    description: Shows the sessions that are removed.
    support: full
options:
  succeeded:
    description: Only sessions that exited with status 0.
    type: bool
    default: false
  older_than:
    description: Only sessions whose last output is older than this, such as V(90m) or V(2d).
    type: str
    default: ''
"""

EXAMPLES = r"""
- name: Clear away what ended well, two days ago or earlier
  nexus.fleet.session_reap:
    succeeded: true
    older_than: 2d
"""

RETURN = r"""
sessions:
  description: The sessions that were removed, as M(nexus.fleet.session_info) describes them.
  returned: always
  type: list
  elements: dict
"""

from ..module_utils.ansible_adapter import (
    NODE_OPTIONS,
    TARGET_OPTIONS,
    Options,
    Result,
    difference,
    from_options,
    report,
    run_module,
    targets,
)
from ..module_utils.node import Node
from ..module_utils.operations.lifecycle import ReapFilter, reap

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    **TARGET_OPTIONS,
    "succeeded": {"type": "bool", "default": False},
    "older_than": {"type": "str", "default": ""},
}


def run(node: Node, options: Options, check: bool) -> Result:
    named = set(targets(options)) if options["name"] or options["targets"] else None
    outcome = reap(node, named, from_options(ReapFilter, options), check)
    return {**report(outcome, bool(outcome.done), vars), "diff": difference(removed=outcome.done)}


def main() -> None:
    run_module(ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
