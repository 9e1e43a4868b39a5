---
- name: Wait for a session
  hosts: "{{ nexus_on | default(undef('Set nexus_on to the nodes to act on.'), true) }}"
  gather_facts: false
  tasks:
    - name: Wait for a session
      nexus.fleet.session_wait:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        pattern: "{{ nexus_pattern | default('') | string }}"
        quiet: "{{ nexus_quiet | default(0, true) }}"
        timeout: "{{ nexus_timeout | default(3600, true) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      register: nexus_outcome

    - name: Report
      ansible.builtin.include_tasks: tasks/report.yml
      tags: report
