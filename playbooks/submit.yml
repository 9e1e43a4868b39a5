---
- name: Queue jobs
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default(''), named=true, one_job='the jobs are placed among all the hosts') }}"
  gather_facts: false
  tasks:
    - name: Queue jobs  # noqa: run-once[task]
      nexus.fleet.job_submit:
        name: "{{ nexus_name | default('') | string }}"
        command: "{{ nexus_command | default('') | string }}"
        argv: "{{ nexus_argv | default([]) }}"
        each: "{{ nexus_each | default([], true) }}"
        directory: "{{ nexus_directory | default('') | string }}"
        environment: "{{ nexus_environment | default({}) | nexus.fleet.variables }}"
        log: "{{ nexus_log | default('') | string }}"
        auto_reap: "{{ nexus_auto_reap | default(false) }}"
        size: "{{ nexus_size | default('200x50', true) }}"
        restart: "{{ nexus_restart | default(omit, true) }}"
        retries: "{{ nexus_retries if nexus_retries | default('') not in ['', none] else omit }}"
        replace: "{{ nexus_replace | default(false) }}"
      run_once: true
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_did: Queued
        report_would: Would queue
      tags: report
