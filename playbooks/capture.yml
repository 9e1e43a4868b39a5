---
- name: Read a session
  hosts: "{{ nexus_on | default('all', true) }}"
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

    - name: See whether any node has the session  # noqa: run-once[task]
      ansible.builtin.set_fact:
        report_tolerate: "{{ ['not_found'] if results | selectattr('sessions', 'defined') | selectattr('sessions') | list else [] }}"
      vars:
        results: >-
          {{ (nexus_outcome | nexus.fleet.by_host(inventory_hostname)).values() | list if 'nodes' in nexus_outcome else
             ansible_play_hosts | map('extract', hostvars, 'nexus_outcome') | list }}
      run_once: true
      tags: report

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_otherwise: No such session here
      tags: report
