---
- name: Read a coding agent's conversation
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default('')) }}"
  gather_facts: false
  tasks:
    - name: Read a coding agent's conversation
      nexus.fleet.agent_transcript:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        last: "{{ nexus_last | default(false) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_tolerate_some: [not_found, unreachable]
      tags: report
