---
- name: Restore a snapshot
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default('')) }}"
  gather_facts: false
  tasks:
    - name: Restore a snapshot
      nexus.fleet.workspace:
        kind: snapshot
        src: "{{ nexus_file | default('') | string }}"
        variable: nexus_snapshot
        only_nodes: "{{ nexus_nodes | default([], true) }}"
        only_sessions: "{{ nexus_sessions | default([], true) }}"
        to: "{{ nexus_to | default('') | string }}"
        progress: "{{ nexus_progress | default('') | string }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_otherwise: No sessions to restore
      tags: report
