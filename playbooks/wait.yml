---
- name: Wait for a session
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default(''), named=true) }}"
  gather_facts: false
  tasks:
    - name: Wait for a session
      nexus.fleet.session_wait:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        pattern: "{{ nexus_pattern | default('') | string }}"
        quiet: "{{ nexus_quiet | default(0, true) }}"
        require_success: "{{ not nexus_allow_failure | default(false) | bool }}"
        timeout: "{{ nexus_timeout | default(3600, true) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_would: Would wait for
      tags: report
