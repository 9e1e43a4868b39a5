---
requires_ansible: ">=2.18.0"
action_groups:
  sessions:
    - agent_answer
    - agent_info
    - agent_prompt
    - agent_transcript
    - agent_wait
    - job_move
    - job_submit
    - node_info
    - node_tmux
    - session
    - session_capture
    - session_grep
    - session_info
    - session_reap
    - session_rename
    - session_restart
    - session_send
    - session_wait
    - tmux_conf
    - workspace
    - workspace_info
plugin_routing:
  modules:
    agent_answer:
      action_plugin: nexus.fleet.agent_answer
    agent_info:
      action_plugin: nexus.fleet.agent_info
    agent_prompt:
      action_plugin: nexus.fleet.agent_prompt
    agent_transcript:
      action_plugin: nexus.fleet.agent_transcript
    agent_wait:
      action_plugin: nexus.fleet.agent_wait
    job_move:
      action_plugin: nexus.fleet.job_move
    job_submit:
      action_plugin: nexus.fleet.job_submit
    node_info:
      action_plugin: nexus.fleet.node_info
    node_tmux:
      action_plugin: nexus.fleet.session_send
    session:
      action_plugin: nexus.fleet.session
    session_capture:
      action_plugin: nexus.fleet.session_send
    session_grep:
      action_plugin: nexus.fleet.session_grep
    session_info:
      action_plugin: nexus.fleet.session_info
    session_reap:
      action_plugin: nexus.fleet.session_send
    session_rename:
      action_plugin: nexus.fleet.session_send
    session_restart:
      action_plugin: nexus.fleet.session_send
    session_send:
      action_plugin: nexus.fleet.session_send
    session_wait:
      action_plugin: nexus.fleet.session_send
    tmux_conf:
      action_plugin: nexus.fleet.tmux_conf
    workspace:
      action_plugin: nexus.fleet.workspace
    workspace_info:
      action_plugin: nexus.fleet.session_send
