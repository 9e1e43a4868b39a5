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
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_otherwise: No agents
      tags: report
