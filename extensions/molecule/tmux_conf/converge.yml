---
- name: Converge
  hosts: all
  gather_facts: false
  roles:
    - nexus.fleet.tmux_conf
