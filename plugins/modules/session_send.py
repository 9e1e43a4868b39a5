#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: session_send
short_description: Type into a session
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
  - nexus.fleet.node.targets
description:
  - Types text, or presses keys, in a session. It fails if the session has exited.
  - It is never retried. If the reply is lost, the message says that the outcome is unknown.
options:
  text:
    description:
      - Typed as it is, up to 8 MiB.
      - Text with a newline or a tab arrives as one paste in a program that has asked for bracketed paste.
    type: str
    default: ''
  enter:
    description: Press Enter after O(text).
    type: bool
    default: true
  keys:
    description: tmux key names, such as V(C-c), in place of O(text). No Enter follows them.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Run a query
  nexus.fleet.session_send:
    name: db
    text: select 1;

- name: Interrupt the job
  nexus.fleet.session_send:
    name: train
    keys: [C-c]
"""

RETURN = r"""
sessions:
  description: The sessions that were typed into, each with its C(name) and C(mux).
  returned: always
  type: list
  elements: dict
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS, TARGET_OPTIONS, Options, Result, report, run_module, targets
from ..module_utils.mux.base import Multiplexer
from ..module_utils.node import Node
from ..module_utils.operations.outcome import for_each
from ..module_utils.shell import Plan
from ..module_utils.typed_input import check_input

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    **TARGET_OPTIONS,
    "text": {"type": "str", "default": ""},
    "enter": {"type": "bool", "default": True},
    "keys": {"type": "list", "elements": "str", "default": [], "no_log": False},
}


def run(node: Node, options: Options, check: bool) -> Result:
    text, keys, enter = options["text"], options["keys"], options["enter"]
    check_input(text, keys, enter)

    def send(mux: Multiplexer, name: str) -> Plan[None]:
        if check:
            return mux.find(name)
        return mux.send_keys(name, keys) if keys else mux.send_text(name, text, enter)

    outcome = for_each(node, targets(options), send)
    return report(outcome, bool(outcome.done))


def main() -> None:
    run_module(ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
