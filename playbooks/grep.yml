---
- name: Search sessions
  hosts: "{{ nexus_on | default('all', true) }}"
  gather_facts: false
  tasks:
    - name: Search sessions
      nexus.fleet.session_grep:
        pattern: "{{ nexus_pattern | default('') | string }}"
        ignore_case: "{{ nexus_ignore_case | default(false) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      register: nexus_outcome

    - name: Report
      ansible.builtin.include_tasks: tasks/report.yml
      tags: report
