---
- name: Remove exited sessions
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default('')) }}"
  gather_facts: false
  tasks:
    - name: Remove exited sessions
      nexus.fleet.session_reap:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        succeeded: "{{ nexus_succeeded | default(false) }}"
        older_than: "{{ nexus_older_than | default('') | string }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_did: Reaped
        report_would: Would reap
        report_otherwise: No exited sessions
      tags: report
