---
- name: Verify
  hosts: all
  gather_facts: false
  roles:
    - nexus.fleet.node
  tasks:
    - name: Look for the directories
      ansible.builtin.raw: test -d "$HOME/.local/state/nexus" && test -d "$HOME/.config/nexus"
      changed_when: false

    - name: Check that the role saw the drift and found tmux
      ansible.builtin.assert:
        that:
          - node_ready is changed
          - node_ready.version is search('[3-9]\.')
