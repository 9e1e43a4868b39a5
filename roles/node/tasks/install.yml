---
- name: Install tmux with the user's own rights
  nexus.fleet.node_tmux:
    state: installed
    package_manager: "{{ node_found.package_manager }}"
  when: node_found.account.root or node_found.package_manager == 'homebrew'

- name: Install tmux as root
  nexus.fleet.node_tmux:
    state: installed
    package_manager: "{{ node_found.package_manager }}"
  when: not (node_found.account.root or node_found.package_manager == 'homebrew')
  # As variables, because the host's own become settings would beat the keywords.
  vars:
    ansible_become: true
    ansible_become_user: root
