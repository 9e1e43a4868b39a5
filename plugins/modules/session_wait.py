#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: session_wait
short_description: Wait for a session to exit, print a line or fall silent
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
  - nexus.fleet.node.targets
description:
  - Waits until the session's command has exited or, if one is given, for O(pattern) or O(quiet).
  - It fails with C(error=timed_out) when the time is up, and with C(error=not_found) if the session goes.
  - It only looks, every few seconds at least, so a cancelled task leaves nothing on the node.
  - In check mode it only looks the session up.
options:
  pattern:
    description:
      - A POSIX extended regular expression for one line, in the output since the last restart or printed later.
      - Each redraw of a progress bar counts as a line. The task fails if the command ends without a match.
    type: str
    default: ''
  quiet:
    description: Wait until the session has printed nothing for this many seconds, or has exited.
    type: float
    default: 0
  require_success:
    description: Fail if the command has exited with a status other than 0, whatever was waited for.
    type: bool
    default: false
    version_added: 0.2.0
  timeout:
    description: The most seconds to wait.
    type: float
    default: 3600
"""

EXAMPLES = r"""
- name: Wait for the build, and fail if it does
  nexus.fleet.session_wait:
    name: build
    timeout: 1800
    require_success: true

- name: Wait until the server is up
  nexus.fleet.session_wait:
    name: api
    pattern: Listening on port [0-9]+
"""

RETURN = r"""
sessions:
  description: The sessions for which the wait is over.
  returned: always
  type: list
  elements: dict
  contains:
    name: {description: As it was given., type: str}
    mux: {description: The multiplexer that holds it., type: str}
    event: {description: "V(exited), V(matched) or V(quiet).", type: str}
    exit_code: {description: After V(exited); 128+N after signal N., type: int}
    line: {description: The line that matched., type: str}
"""

from ..module_utils.ansible_adapter import (
    NODE_OPTIONS,
    TARGET_OPTIONS,
    Options,
    Result,
    from_options,
    report,
    run_module,
    targets,
)
from ..module_utils.errors import Invalid
from ..module_utils.model import Condition
from ..module_utils.node import Node
from ..module_utils.operations.wait import failed_commands, wait

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    **TARGET_OPTIONS,
    "pattern": {"type": "str", "default": ""},
    "quiet": {"type": "float", "default": 0},
    "require_success": {"type": "bool", "default": False},
    "timeout": {"type": "float", "default": 3600},
}


def run(node: Node, options: Options, check: bool) -> Result:
    condition = from_options(Condition, options)
    if not condition.timeout:
        raise Invalid("A task's wait needs a timeout above 0.")
    outcome = wait(node, targets(options), condition, check)
    if options["require_success"] and not check:
        outcome.failed.update(failed_commands(node, outcome))
    return report(outcome, False, lambda waited: vars(waited) if waited else {})


def main() -> None:
    run_module(ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
