"""nx: tmux sessions across an Ansible inventory. Keep this file empty: every command imports it."""
