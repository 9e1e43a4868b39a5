---
- name: Restart a session
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default(''), named=true) }}"
  gather_facts: false
  tasks:
    - name: Restart a session
      nexus.fleet.session_restart:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        only: "{{ nexus_only | default([], true) }}"
        environment: "{{ nexus_environment | default({}) | nexus.fleet.variables }}"
        force: "{{ nexus_force | default(false) }}"
        grace: "{{ nexus_grace if nexus_grace | default('') not in ['', none] else omit }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_did: Restarted
        report_would: Would restart
      tags: report
