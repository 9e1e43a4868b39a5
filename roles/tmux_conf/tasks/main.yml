---
- name: Keep tmux.conf as the template says
  nexus.fleet.tmux_conf:
  register: tmux_conf_result

- name: Say why the live server did not take it
  ansible.builtin.debug:
    msg: "{{ tmux_conf_result.reload_problem }}"
  when: tmux_conf_result.reload_problem | default('') | length > 0
