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
        lines: "{{ nexus_lines | default(30) }}"
        color: "{{ nexus_color | default(false) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      register: nexus_outcome

    - name: Report
      ansible.builtin.include_tasks: tasks/report.yml
      tags: report
