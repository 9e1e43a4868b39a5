---
- name: Restart a session
  hosts: "{{ nexus_on | default(undef('Set nexus_on to the nodes to act on.'), true) }}"
  gather_facts: false
  tasks:
    - name: Restart a session
      nexus.fleet.session_restart:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        force: "{{ nexus_force | default(false) }}"
        grace: "{{ nexus_grace | default(0, true) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      register: nexus_outcome

    - name: Report
      ansible.builtin.include_tasks: tasks/report.yml
      tags: report
