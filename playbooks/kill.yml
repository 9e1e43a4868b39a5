---
- name: Kill a session
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default(''), named=true) }}"
  gather_facts: false
  tasks:
    - name: Kill a session
      nexus.fleet.session:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        state: absent
        grace: "{{ nexus_grace if nexus_grace | default('') not in ['', none] else omit }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_did: Killed session
        report_would: Would kill session
        report_otherwise: No node has that session, so nothing was killed
      tags: report
