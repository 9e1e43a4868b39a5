---
- name: Wait for a coding agent's state
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default(''), named=true) }}"
  gather_facts: false
  tasks:
    - name: Wait for a coding agent's state
      nexus.fleet.agent_wait:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        states: "{{ nexus_states | default(['idle'], true) }}"
        timeout: "{{ nexus_timeout | default(3600, true) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      tags: report
