---
- name: Rename a session
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default(''), named=true) }}"
  gather_facts: false
  tasks:
    - name: Rename a session
      nexus.fleet.session_rename:
        name: "{{ nexus_name | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        to: "{{ nexus_to | default('') | string }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_did: Renamed
        report_would: Would rename
      tags: report
