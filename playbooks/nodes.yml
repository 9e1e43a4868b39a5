---
- name: Inspect nodes
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default('')) }}"
  gather_facts: false
  tasks:
    - name: Inspect nodes
      nexus.fleet.node_info:
        gather: "{{ nexus_gather | default(['tmux', 'conf']) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_otherwise: Inspected
      tags: report
