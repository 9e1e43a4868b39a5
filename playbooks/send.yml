---
- name: Type into a session
  hosts: "{{ nexus_on | default(undef('Set nexus_on to the nodes to act on.'), true) }}"
  gather_facts: false
  tasks:
    - name: Type into a session
      nexus.fleet.session_send:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        text: "{{ nexus_text | default('') | string }}"
        enter: "{{ nexus_enter | default(true) }}"
        keys: "{{ nexus_keys | default([], true) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      register: nexus_outcome

    - name: Report
      ansible.builtin.include_tasks: tasks/report.yml
      tags: report
