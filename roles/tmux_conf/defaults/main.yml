---
# Plain values only: `nx nodes ls` reads this file without Ansible's templating.
tmux_conf_history_limit: 100000
tmux_conf_mouse: true
tmux_conf_allow_rename: false
tmux_conf_remain_on_exit: true
tmux_conf_prefix: C-b
tmux_conf_node_name: ""
tmux_conf_status_style: bg=green,fg=black
tmux_conf_extra: ""
