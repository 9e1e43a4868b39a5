---
- name: Answer a coding agent's dialog
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default(''), named=true) }}"
  gather_facts: false
  tasks:
    - name: Answer a coding agent's dialog
      nexus.fleet.agent_answer:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        choice: "{{ nexus_choice | default('') | string }}"
        dialog: "{{ nexus_dialog | default('') | string }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_did: Answered
        report_would: Would answer
      tags: report
