---
- name: Start a session
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default(''), named=true, one_job='the ranks need all the hosts') }}"
  gather_facts: false
  tasks:
    - name: Start a session
      nexus.fleet.session:
        name: "{{ nexus_name | default('') | string }}"
        mux: "{{ nexus_mux | default('') | string }}"
        targets: "{{ nexus_targets | default([]) }}"
        command: >-
          {{ nexus_command | default('' if nexus_argv | default([]) or nexus_agent | default('') else nexus_default_command | default(''), true)
             | string }}
        argv: "{{ nexus_argv | default([]) }}"
        directory: "{{ nexus_directory | default('') | string }}"
        environment: "{{ nexus_environment | default({}) | nexus.fleet.variables }}"
        node_environment: "{{ nexus_node_environment if nexus_node_environment is defined else ansible_play_hosts_all | nexus.fleet.ranks }}"
        log: "{{ nexus_log | default('') | string }}"
        auto_reap: "{{ nexus_auto_reap | default(false) }}"
        size: "{{ nexus_size | default('200x50', true) }}"
        stdin: "{{ nexus_stdin | default('terminal') }}"
        spool: "{{ nexus_spool | default('none') }}"
        if_different: "{{ 'replace' if nexus_replace | default(false) | bool else 'fail' }}"
        restart: "{{ nexus_restart | default(omit, true) }}"
        retries: "{{ nexus_retries if nexus_retries | default('') not in ['', none] else omit }}"
        agent: "{{ nexus_agent | default('') | string }}"
        prompt: "{{ nexus_prompt | default('') | string }}"
        worktree: "{{ nexus_worktree | default('') | string }}"
        resume: "{{ nexus_resume | default([]) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      vars:
        report_did: Created session
        report_would: Would create session
      tags: report
