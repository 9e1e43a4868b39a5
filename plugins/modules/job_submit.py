#!/usr/bin/python
# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: job_submit
short_description: Queue jobs on the nodes with the least work
version_added: 0.2.0
author: The Nexus maintainers (!UNKNOWN)
extends_documentation_fragment:
  - nexus.fleet.node
  - nexus.fleet.node.launch
description:
  - Makes a job for each combination of values. A node starts its jobs in order as its slots come free, with no client.
  - With C(run_once), each job goes to the host of the play that has the least work for its slots. Otherwise each host
    gets them all.
  - If a name is taken on any of those hosts, or a directory or the program is missing, nothing is queued.
attributes:
  async:
    description: Can run under the C(async) keyword.
    support: none
    details: The controller deals with several hosts at once.
options:
  name:
    description: The jobs' name, which must hold each key of O(each) that has several values.
    type: str
    required: true
  each:
    description:
      - For each key, a list of values. Or lines of the form C(KEY=VALUE,VALUE), as one text or as a list.
      - C({KEY}) stands for the value in O(name), O(command), O(argv), O(directory), O(log) and O(environment).
      - In O(command) it becomes one quoted word, so it must not stand inside quotes.
      - There may be up to 10,000 combinations.
    type: raw
  replace:
    description: First kill the sessions and jobs that have those names.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Sweep the learning rate on the hosts of the play
  nexus.fleet.job_submit:
    name: train-{lr}-{seed}
    command: python train.py --lr {lr} --seed {seed}
    directory: ~/project
    each:
      lr: ["0.1", "0.01"]
      seed: [1, 2, 3]
    retries: 1
  run_once: true
"""

RETURN = r"""
sessions:
  description: The jobs that a host was given, each with its C(name), C(mux), C(job) and C(command_line).
  returned: without C(run_once)
  type: list
  elements: dict
nodes:
  description:
    As JSON, each host's C(sessions) and the names that are C(replaced). It has a
    C(warning) if it could not be reached or cannot start a job.
  returned: with C(run_once)
  type: str
"""

from ..module_utils.ansible_adapter import NODE_OPTIONS
from ..module_utils.launch_options import LAUNCH_OPTIONS

ARGUMENT_SPEC = {
    **NODE_OPTIONS,
    **LAUNCH_OPTIONS,
    "name": {"type": "str", "required": True},
    "each": {"type": "raw"},
    "replace": {"type": "bool", "default": False},
}
