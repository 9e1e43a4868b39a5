---
argument_specs:
  main:
    short_description: Keep a node's tmux.conf as the template says
    description:
      - Renders C(~/.config/nexus/tmux.conf). Check mode with diff is the drift report.
    options:
      tmux_conf_history_limit:
        description: The lines of scrollback of a new pane.
        type: int
        default: 100000
      tmux_conf_mouse:
        description: Whether tmux takes the mouse.
        type: bool
        default: true
      tmux_conf_allow_rename:
        description: Whether a program may rename its window.
        type: bool
        default: false
      tmux_conf_remain_on_exit:
        description: Whether a pane that was opened by hand stays after its program ends. Those that nx starts always do.
        type: bool
        default: true
      tmux_conf_prefix:
        description: The prefix key.
        type: str
        default: C-b
      tmux_conf_node_name:
        description: What the status line calls the node. Empty means its name in the inventory.
        type: str
        default: ""
      tmux_conf_status_style:
        description: The colours of the status line.
        type: str
        default: bg=green,fg=black
      tmux_conf_extra:
        description: Further lines of tmux.conf.
        type: str
        default: ""
