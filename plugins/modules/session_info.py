#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: session_info
short_description: List a node's sessions
version_added: 0.1.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
description:
  - Lists the sessions of a node. A node that cannot be asked fails or is unreachable; it is never just empty.
  - Of several multiplexers, one that fails or hangs is named in RV(unanswered), and the others are still listed.
options:
  status:
    description: Keep only sessions in this state. A session has exited when all its panes have.
    type: str
    choices: [any, queued, running, waiting, exited, failed, lost, killed]
    default: any
  also:
    description: Multiplexers to list besides O(muxes).
    type: list
    elements: str
    default: []
  all:
    description: Also list the user's other tmux sockets, screen, zellij and abduco, as far as they are installed.
    type: bool
    default: false
  activity:
    description: Also tell what each session of the nexus tmux server does, in the keys from C(last_line) on.
    type: bool
    default: false
    version_added: 0.2.0
  history:
    description: Also list the jobs that were reaped, killed or replaced, as long as the node keeps their records.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Find the jobs that have ended
  nexus.fleet.session_info:
    status: exited
  register: ended
"""

RETURN = r"""
sessions:
  description: The node's sessions.
  returned: success
  type: list
  elements: dict
  contains:
    name: {description: Its exact name., type: str, sample: api}
    mux: {description: The multiplexer that holds it., type: str, sample: tmux}
    directory: {description: The active pane's directory., type: str, sample: /app}
    command: {description: The program in the active pane., type: str, sample: python}
    command_line: {description: The whole line that it was started with; null where unknown., type: str}
    status: {description: "V(queued), V(running), V(exited), V(lost), or in the history V(killed).", type: str}
    exit_code: {description: Null while it runs; 128+N after signal N; the highest of its panes'., type: int}
    windows: {description: The number of windows; 0 for a job that has only its record., type: int}
    attached: {description: Whether somebody is attached., type: bool}
    created: {description: When it was made., type: str, sample: "2027-01-02T03:04:05Z"}
    last_output: {description: When it last printed., type: str, sample: "2027-01-02T03:09:00Z"}
    job: {description: The id of its record; null if it has none., type: str}
    removed: {description: When it was removed; null unless it is in the history., type: str}
    restarts: {description: How often its restart policy has run it again., type: int}
    last_line: {description: The last that it has printed., type: str}
    silent_for: {description: The seconds since then., type: int}
    run_seconds: {description: "How long its last run has taken, so far.", type: int}
    waiting: {description: Whether it has sat at a question for 5 seconds., type: bool}
    waiting_pane: {description: "Where, as C(WINDOW.PANE), if it has several panes.", type: str}
    agent: {description: The coding agent in it. Under C(async) this and the next two are null., type: str}
    agent_state: {description: As M(nexus.fleet.agent_info) tells it., type: str}
    agent_detail: {description: "The agent's question, or why it has stopped.", type: str}
unanswered:
  description: The multiplexers that gave no list, each with its C(mux), C(error) and C(msg).
  returned: success
  type: list
  elements: dict
muxes:
  description: The multiplexers that the node is configured to serve.
  returned: success
  type: list
  elements: str
place:
  description: Equal for two inventory names that lead to the same sessions.
  returned: success
  type: str
"""

from collections.abc import Callable

from ..module_utils.ansible_adapter import NODE_OPTIONS, Options, Result, run_module, unanswered
from ..module_utils.model import WAITING, Session
from ..module_utils.node import Node
from ..module_utils.operations.listing import list_each

Complete = Callable[[Node, list[Session]], list[Session]]

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    "status": {
        "type": "str",
        "choices": ["any", "queued", "running", "waiting", "exited", "failed", "lost", "killed"],
        "default": "any",
    },
    "also": {"type": "list", "elements": "str", "default": []},
    "all": {"type": "bool", "default": False},
    "activity": {"type": "bool", "default": False},
    "history": {"type": "bool", "default": False},
}


def run(node: Node, options: Options, check: bool, complete: Complete = lambda _, sessions: sessions) -> Result:
    activity = options["activity"] or options["status"] == WAITING
    found = list_each(node, options["also"], options["all"], options["history"], activity)
    listed = complete(node, found.sessions) if activity else found.sessions
    sessions = [vars(each) for each in listed if options["status"] in ("any", each.status, each.outcome)]
    return {
        "changed": False,
        "sessions": sessions,
        "unanswered": unanswered(found.failed),
        "place": found.place,
        "muxes": list(node.settings.muxes),
    }


def main() -> None:
    run_module(ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
