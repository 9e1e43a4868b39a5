---
- name: List coding agents
  hosts: "{{ nexus_on | default('all', true) }}"
  gather_facts: false
  tasks:
    - name: List coding agents
      nexus.fleet.agent_info:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      register: nexus_outcome

    - name: Report
      ansible.builtin.include_tasks: tasks/report.yml
      tags: report
