---
- name: Drift
  hosts: all
  gather_facts: false
  tasks:
    - name: Remove a directory
      ansible.builtin.raw: rmdir "$HOME/.local/state/nexus"
      changed_when: true
