---
- name: List sessions
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default('')) }}"
  gather_facts: false
  tasks:
    - name: List sessions
      nexus.fleet.session_info:
        status: "{{ nexus_status | default('any', true) }}"
        also: "{{ nexus_also | default([]) }}"
        all: "{{ nexus_all | default(false) }}"
        activity: "{{ nexus_activity | default(true) }}"
        history: "{{ nexus_history | default(false) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_otherwise: "{{ 'No active sessions' if nexus_status | default('any', true) == 'any' else 'No such sessions' }}"
      tags: report
