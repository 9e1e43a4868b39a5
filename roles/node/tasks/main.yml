---
- name: Look for tmux
  nexus.fleet.node_info:
    gather: [tmux, account, package_manager]
  register: node_found

- name: Install tmux where it is missing
  when:
    - node_install_tmux | bool
    - node_found.tmux.path == ''
    - node_found.package_manager != ''
  ansible.builtin.include_tasks: install.yml

- name: Verify tmux, make the directories and see to lingering
  nexus.fleet.node_tmux:
    state: ready
    linger: "{{ node_linger }}"
    resume_on_boot: "{{ node_resume_on_boot | default(omit) }}"
  register: node_ready
  when: not (ansible_check_mode and node_found.tmux.path == '' and node_found.package_manager != '' and node_install_tmux | bool)

- name: Say what is left to do
  ansible.builtin.debug:
    msg: "{{ node_ready.advice }}"
  when: node_ready.advice | default('') | length > 0
