---
- name: Drift
  hosts: all[0]
  gather_facts: false
  tasks:
    - name: Edit the file by hand
      ansible.builtin.raw: echo 'set -g mouse off' >>"$HOME/.config/nexus/tmux.conf"
      changed_when: true

    - name: Start a session under the edited file
      nexus.fleet.session:
        name: molecule
        command: sleep 600
