---
requires_ansible: ">=2.18.0"
action_groups:
  sessions:
    - session
    - session_capture
    - session_info
    - session_reap
    - session_send
plugin_routing:
  modules:
    session:
      action_plugin: nexus.fleet.on_node
    session_capture:
      action_plugin: nexus.fleet.on_node
    session_info:
      action_plugin: nexus.fleet.on_node
    session_reap:
      action_plugin: nexus.fleet.on_node
    session_send:
      action_plugin: nexus.fleet.on_node
