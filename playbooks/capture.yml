---
- name: Read a session
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default('')) }}"
  gather_facts: false
  tasks:
    - name: Read a session
      nexus.fleet.session_capture:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        lines: "{{ nexus_lines | default('') | string or 30 }}"
        color: "{{ nexus_color | default(false) }}"
        recorded: "{{ nexus_recorded | default(false) }}"
        history: "{{ nexus_history | default(false) }}"
        cursor: "{{ nexus_cursor | default('') }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_otherwise: No such session in this slice
        report_tolerate_some: [not_found, unreachable]
      tags: report
