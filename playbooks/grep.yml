---
- name: Search sessions
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default('')) }}"
  gather_facts: false
  tasks:
    - name: Search sessions
      nexus.fleet.session_grep:
        pattern: "{{ nexus_pattern | default('') | string }}"
        ignore_case: "{{ nexus_ignore_case | default(false) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_otherwise: No match
      tags: report
