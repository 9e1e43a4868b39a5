# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  socket:
    description: The name of the node's tmux socket. By default the host variable C(nexus_socket), or else V(nexus).
    type: str
  tmux:
    description: The tmux binary. By default the host variable C(nexus_tmux), or else the one on the login PATH.
    type: str
  muxes:
    description: The multiplexers that the node serves. By default the host variable C(nexus_muxes), or else V(tmux).
    type: list
    elements: str
  record:
    description: Keep the output of new jobs on the node's disk. By default C(nexus_record), or else V(true).
    type: bool
  records_dir:
    description: Where jobs' records are. By default C(nexus_records_dir), or else C(~/.local/state/nexus/jobs).
    type: str
  job_output_mib:
    description: How much of its newest output a new job keeps. By default C(nexus_job_output_mib), or else V(256).
    type: int
  node_output_mib:
    description: How much output the node keeps in all. By default C(nexus_node_output_mib), or else V(2048).
    type: int
  history_days:
    description: How long the record of a removed job stays. By default C(nexus_history_days), or else V(14).
    type: int
  slots:
    description: How many queued jobs run at once. By default C(nexus_slots), or else one for each of O(gpus), or V(1).
    type: int
    version_added: 0.2.0
  gpus:
    description: Each slot's C(CUDA_VISIBLE_DEVICES). By default C(nexus_gpus).
    type: list
    elements: str
    version_added: 0.2.0
attributes:
  check_mode:
    description: Can predict its result without changing the node.
    support: full
  async:
    description: Can run under the C(async) keyword.
    support: full
    details: Only then does the node need Python, 3.9 or later.
  action_group:
    description: Takes defaults from C(module_defaults) for C(group/nexus.fleet.sessions).
    support: full
notes:
  - The node needs C(sh) and tmux 3.0 or later. The task runs on the controller and sends one script to the node.
  - A failure has its kind in C(error), such as V(not_found), V(invalid), V(not_installed) or V(unreachable).
  - With the variable C(nexus_fan_out=true), a C(run_once) task serves all the hosts of the play on threads and returns
    their results as JSON in C(nodes). Its options and keywords are then templated once, not for each host.
"""

    TARGETS = r"""
options:
  name:
    description:
      - The session's exact name. V(api) never means V(api-2).
      - Where a pane is meant, C(NAME:WINDOW.PANE); without that, the active one.
    type: str
    default: ''
  mux:
    description: The multiplexer that holds O(name). By default the first of O(muxes); V(any) tries each of them.
    type: str
    default: ''
  targets:
    description: Several sessions, in place of O(name). Each succeeds or fails by itself.
    type: list
    elements: dict
    default: []
    suboptions:
      node:
        description: The inventory host that has the session. By default every host of the task.
        type: str
        default: ''
      name:
        description: As O(name).
        type: str
        required: true
      mux:
        description: As O(mux).
        type: str
        default: ''
notes:
  - The result's C(failures) lists the sessions that could not be served, each with its
    C(name), C(mux), C(error) and C(msg).
"""

    AGENT = r"""
options: {}
attributes:
  async:
    description: Can run under the C(async) keyword.
    support: none
    details: The rules for agents are the controller's.
"""

    LAUNCH = r"""
options:
  command:
    description:
      - A shell line. It runs in the login shell if that is bash or zsh, and otherwise in C(sh).
      - With neither this nor O(argv), the session runs the login shell.
    type: str
    default: ''
  argv:
    description: A program and its arguments, which no shell reads.
    type: list
    elements: str
    default: []
  directory:
    description:
      - Where the command starts. It must exist. C(~) is the node's home.
      - A relative path, and the default, start at that home; on a local connection, at the current directory.
    type: str
    default: ''
  environment:
    description: Variables for the session.
    type: dict
    default: {}
  log:
    description:
      - A file on the node, with mode 0600 if new, that gets all the output and then C([exited STATUS]).
      - A relative path starts at O(directory); on a local connection, at the current directory.
    type: str
    default: ''
  auto_reap:
    description: Remove the session when its command exits with status 0.
    type: bool
    default: false
  size:
    description: The size of the session until somebody attaches, as C(COLUMNSxROWS).
    type: str
    default: 200x50
  verify:
    description:
      - Fail if the command's program is not there, and return from starting a shell only when it is at its prompt.
      - That may wait for the node's login, for up to 15 seconds.
    type: bool
    default: true
  restart:
    description:
      - Have the node run the command again when it fails, or whenever it ends. It backs off from 1 s to a minute.
      - By default V(never), or with O(retries) V(on-failure).
    type: str
    choices: [never, on-failure, always]
    version_added: 0.2.0
  retries:
    description: The most restarts. By default there is no limit.
    type: int
    version_added: 0.2.0
  copy:
    description: A directory on the node that was pushed for this job, and holds its results. It starts there.
    type: str
    default: ''
    version_added: 0.2.0
"""
