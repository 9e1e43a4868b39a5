---
- name: Type into a session
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default(''), named=true) }}"
  gather_facts: false
  tasks:
    - name: Type into a session
      nexus.fleet.session_send:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        text: "{{ nexus_text | default('') | string }}"
        enter: "{{ nexus_enter | default(true) }}"
        keys: "{{ nexus_keys.split() if nexus_keys | default([]) is string else nexus_keys | default([]) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_did: Sent to
        report_would: Would send to
      tags: report
