---
- name: Mend tmux.conf, as `nx nodes sync` does
  ansible.builtin.import_playbook: drift.yml
