---
- name: Move jobs
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default(''), named=true, one_job='a move needs both of its hosts') }}"
  gather_facts: false
  tasks:
    - name: Move jobs  # noqa: run-once[task]
      nexus.fleet.job_move:
        name: "{{ nexus_name | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        to: "{{ nexus_to | default('') | string }}"
        directory: "{{ nexus_to_directory | default('') | string }}"
      run_once: true
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_did: Moved
        report_would: Would move
        report_tolerate_some: [not_found]
      tags: report
