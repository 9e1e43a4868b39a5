---
node_install_tmux: true
node_linger: true
