---
# The tmux_conf role's own task, in the shape that one worker can serve for a whole fleet.
- name: Mend tmux.conf
  hosts: >-
    {{ nexus_on if nexus_on | default('', true) | trim(' ,:') else
       'all' if ansible_limit | default('') else undef('Name the nodes in nexus_on, or set a limit.') }}
  gather_facts: false
  tasks:
    - name: Mend tmux.conf
      nexus.fleet.tmux_conf:
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      tags: report
