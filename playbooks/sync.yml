---
# The tmux_conf role's own task, in the shape that one worker can serve for a whole fleet.
- name: Mend tmux.conf
  hosts: "{{ nexus_on | default(undef('Set nexus_on to the nodes to act on.'), true) }}"
  gather_facts: false
  tasks:
    - name: Mend tmux.conf
      nexus.fleet.tmux_conf:
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      register: nexus_outcome

    - name: Report
      ansible.builtin.include_tasks: tasks/report.yml
      tags: report
