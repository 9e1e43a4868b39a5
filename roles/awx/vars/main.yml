---
# Every job template. Each survey's variables are those that its playbook accepts.
# `slices` marks those that sweep the whole fleet, for `awx_job_slices`.

awx_templates:
  - name: list
    description: List the sessions
    playbook: playbooks/list.yml
    slices: true
    survey:
      - &any_nodes
        variable: nexus_on
        question_name: Nodes
        question_description: An Ansible host pattern.
        type: text
        required: false
        default: all
        min: 0
        max: 1024
      - variable: nexus_status
        question_name: Status
        question_description: Only such sessions.
        type: multiplechoice
        required: false
        default: any
        choices: ["any", "queued", "running", "waiting", "exited", "failed", "lost", "killed"]
      - &history
        variable: nexus_history
        question_name: History
        question_description: Also the jobs that were reaped or killed.
        type: multiplechoice
        required: false
        default: "false"
        choices: ["true", "false"]
      - variable: nexus_all
        question_name: Other multiplexers
        question_description: Also look for other tmux servers, screen, zellij and abduco.
        type: multiplechoice
        required: false
        default: "false"
        choices: ["true", "false"]

  - name: new
    description: Start a session
    playbook: playbooks/new.yml
    survey:
      - &named_nodes
        variable: nexus_on
        question_name: Nodes
        question_description: An Ansible host pattern. Give this or a limit.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - &session
        variable: nexus_name
        question_name: Session
        question_description: Its exact name.
        type: text
        required: true
        default: ""
        min: 0
        max: 1024
      - variable: nexus_command
        question_name: Command
        question_description: A shell line. If empty, the login shell.
        type: textarea
        required: false
        default: ""
        min: 0
        max: 100000
      - &directory
        variable: nexus_directory
        question_name: Directory
        question_description: If empty, the node's home.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - &environment
        variable: nexus_environment
        question_name: Environment
        question_description: NAME=VALUE on each line. The job's details show it.
        type: textarea
        required: false
        default: ""
        min: 0
        max: 100000
      - &log
        variable: nexus_log
        question_name: Log file
        question_description: A file on the node for the output and the exit status.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - &size
        variable: nexus_size
        question_name: Size
        question_description: COLUMNSxROWS, until somebody attaches.
        type: text
        required: false
        default: 200x50
        min: 0
        max: 16
      - variable: nexus_agent
        question_name: Agent
        question_description: A coding agent to start, such as claude.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - variable: nexus_prompt
        question_name: Prompt
        question_description: The agent's first.
        type: textarea
        required: false
        default: ""
        min: 0
        max: 100000
      - variable: nexus_worktree
        question_name: Worktree
        question_description: A branch. The agent gets its own git worktree of the directory.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - &restart
        variable: nexus_restart
        question_name: Restart
        question_description: When its node runs the command again.
        type: multiplechoice
        required: false
        default: ""
        choices: ["on-failure", "always"]
      - &retries
        variable: nexus_retries
        question_name: Retries
        question_description: The most restarts. If empty, there is no limit.
        type: text
        required: false
        default: ""
        min: 0
        max: 7
      - variable: nexus_replace
        question_name: Replace
        question_description: End a session of that name that has exited or was started otherwise.
        type: multiplechoice
        required: false
        default: "false"
        choices: ["true", "false"]
      - &mux
        variable: nexus_mux
        question_name: Multiplexer
        question_description: Such as screen. If empty, the node's usual one.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024

  - name: submit
    description: Queue jobs on the nodes with the least work
    playbook: playbooks/submit.yml
    survey:
      - *named_nodes
      - variable: nexus_name
        question_name: Name
        question_description: "Such as train-{seed}."
        type: text
        required: true
        default: ""
        min: 0
        max: 1024
      - variable: nexus_command
        question_name: Command
        question_description: "A shell line, where {KEY} becomes one quoted word."
        type: textarea
        required: true
        default: ""
        min: 0
        max: 100000
      - variable: nexus_each
        question_name: Values
        question_description: KEY=VALUE,VALUE on each line. There is a job for each combination.
        type: textarea
        required: false
        default: ""
        min: 0
        max: 100000
      - *directory
      - *environment
      - *log
      - *size
      - *restart
      - *retries
      - variable: nexus_replace
        question_name: Replace
        question_description: First end the sessions and jobs that have those names.
        type: multiplechoice
        required: false
        default: "false"
        choices: ["true", "false"]

  - name: capture
    description: Read a session's output
    playbook: playbooks/capture.yml
    survey:
      - *any_nodes
      - *session
      - variable: nexus_lines
        question_name: Lines
        question_description: "0 means all the scrollback."
        type: integer
        required: false
        default: 30
        min: 0
        max: 100000
      - variable: nexus_recorded
        question_name: From the record
        question_description: Read what the job has printed, and not what its pane holds.
        type: multiplechoice
        required: false
        default: "false"
        choices: ["true", "false"]
      - *history
      - variable: nexus_color
        question_name: Colours
        question_description: Keep their escape sequences.
        type: multiplechoice
        required: false
        default: "false"
        choices: ["true", "false"]
      - *mux

  - name: send
    description: Type into a session
    playbook: playbooks/send.yml
    survey:
      - *named_nodes
      - *session
      - variable: nexus_text
        question_name: Text
        question_description: Typed as it is.
        type: textarea
        required: false
        default: ""
        min: 0
        max: 100000
      - variable: nexus_enter
        question_name: Enter
        question_description: Press Enter after the text.
        type: multiplechoice
        required: false
        default: "true"
        choices: ["true", "false"]
      - variable: nexus_keys
        question_name: Keys
        question_description: "In place of text: key names such as C-c, with spaces between them."
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - *mux

  - name: wait
    description: Wait for a session to exit, print a line or fall silent
    playbook: playbooks/wait.yml
    survey:
      - *named_nodes
      - *session
      - variable: nexus_pattern
        question_name: Pattern
        question_description: A POSIX extended regular expression. If empty, wait for the exit.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - variable: nexus_quiet
        question_name: Silence
        question_description: Or wait until it has printed nothing for this many seconds.
        type: integer
        required: false
        default: 0
        min: 0
        max: 86400
      - variable: nexus_timeout
        question_name: Time limit
        question_description: In seconds.
        type: integer
        required: false
        default: 3600
        min: 1
        max: 604800
      - variable: nexus_allow_failure
        question_name: Allow failure
        question_description: Succeed whatever status the command exits with.
        type: multiplechoice
        required: false
        default: "false"
        choices: ["true", "false"]
      - *mux

  - name: kill
    description: End a session
    playbook: playbooks/kill.yml
    survey:
      - *named_nodes
      - *session
      - &grace
        variable: nexus_grace
        question_name: Grace
        question_description: The most seconds from SIGTERM to SIGKILL.
        type: integer
        required: false
        default: 10
        min: 0
        max: 86400
      - *mux

  - name: restart
    description: Run a session's command again, also if it was lost
    playbook: playbooks/restart.yml
    survey:
      - *named_nodes
      - variable: nexus_name
        question_name: Session
        question_description: Its exact name. If empty, all those that Only chooses.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - variable: nexus_only
        question_name: Only
        question_description: Those that have failed, or are lost.
        type: multiplechoice
        required: false
        default: ""
        choices: ["failed", "lost", "failed,lost"]
      - *environment
      - variable: nexus_force
        question_name: Force
        question_description: Stop it first if it still runs.
        type: multiplechoice
        required: false
        default: "false"
        choices: ["true", "false"]
      - *grace
      - *mux

  - name: grep
    description: Search the output of every session
    playbook: playbooks/grep.yml
    slices: true
    survey:
      - *any_nodes
      - variable: nexus_pattern
        question_name: Pattern
        question_description: A POSIX extended regular expression.
        type: text
        required: true
        default: ""
        min: 0
        max: 1024
      - variable: nexus_ignore_case
        question_name: Ignore case
        question_description: Match capitals and small letters alike.
        type: multiplechoice
        required: false
        default: "false"
        choices: ["true", "false"]

  - name: agents
    description: List the coding agents and their states
    playbook: playbooks/agents.yml
    slices: true
    survey:
      - *any_nodes
      - variable: nexus_name
        question_name: Session
        question_description: If empty, all.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - *mux

  - name: gc
    description: Remove sessions that have exited
    playbook: playbooks/gc.yml
    slices: true
    survey:
      - *any_nodes
      - variable: nexus_name
        question_name: Session
        question_description: If empty, every one that has exited.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - variable: nexus_succeeded
        question_name: Only clean exits
        question_description: Keep the sessions that failed.
        type: multiplechoice
        required: false
        default: "false"
        choices: ["true", "false"]
      - variable: nexus_older_than
        question_name: Older than
        question_description: Such as 90m or 2d.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - *mux

  - name: apply
    description: Make nodes match a workspace
    playbook: playbooks/apply.yml
    diff_mode: true
    survey:
      - variable: nexus_on
        question_name: Nodes
        question_description: An Ansible host pattern. If empty, those that the workspace names.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - variable: nexus_workspace
        question_name: Workspace
        question_description: Its YAML or JSON.
        type: textarea
        required: false
        default: ""
        min: 0
        max: 100000
      - variable: nexus_file
        question_name: File
        question_description: "In place of the text: a file of the project."
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - variable: nexus_prune
        question_name: Prune
        question_description: End what this workspace made and no longer has.
        type: multiplechoice
        required: false
        default: "false"
        choices: ["true", "false"]

  - name: snapshot
    description: Save the sessions as the artifact nexus_snapshot
    playbook: playbooks/snapshot.yml
    survey:
      - *any_nodes
      - variable: nexus_snapshot
        question_name: Earlier snapshot
        question_description: Its artifacts. What a node has lost since is carried over.
        type: textarea
        required: false
        default: ""
        max: 10000000
        min: 0
      - variable: nexus_forget
        question_name: Forget
        question_description: Carried sessions to drop, as NODE/NAME with commas between them.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024

  - name: restore
    description: Start the sessions of a snapshot again
    playbook: playbooks/restore.yml
    survey:
      - *any_nodes
      - variable: nexus_snapshot
        question_name: Snapshot
        question_description: The artifacts of a snapshot job, as JSON or YAML. In a workflow they come by themselves.
        type: textarea
        required: false
        default: ""
        max: 10000000
        min: 0
      - variable: nexus_nodes
        question_name: From these nodes
        question_description: With commas between them. If empty, all.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - variable: nexus_sessions
        question_name: These sessions
        question_description: With commas between them. If empty, all.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024
      - variable: nexus_to
        question_name: Onto this node
        question_description: If empty, each where it was.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024

  - name: bootstrap
    description: Install tmux and its configuration
    playbook: playbooks/bootstrap.yml
    slices: true
    survey:
      - variable: nexus_on
        question_name: Nodes
        question_description: An Ansible host pattern. If empty, all.
        type: text
        required: false
        default: ""
        min: 0
        max: 1024

  - name: drift
    description: Mend tmux.conf, or as a check report its drift
    playbook: playbooks/drift.yml
    slices: true
    diff_mode: true
    survey:
      - *any_nodes

awx_workflow:
  name: check drift, approve and mend
  description: Shows the drift of tmux.conf, and mends it once somebody has approved
  steps:
    - identifier: check
      template: drift
      job_type: check
      always: [approve]  # a node that is down must not keep the others from being mended
    - identifier: approve
      approval:
        name: Mend the drift that the check has shown?
        timeout: 86400
      on_success: [mend]
    - identifier: mend
      template: drift
      job_type: run
