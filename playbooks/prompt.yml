---
- name: Prompt a coding agent
  hosts: "{{ nexus_on | default(undef('Set nexus_on to the nodes to act on.'), true) }}"
  gather_facts: false
  tasks:
    - name: Prompt a coding agent
      nexus.fleet.agent_prompt:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        text: "{{ nexus_text | default('') | string }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      register: nexus_outcome

    - name: Report
      ansible.builtin.include_tasks: tasks/report.yml
      tags: report
