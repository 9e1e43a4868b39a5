---
- name: Take a snapshot
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default(''), one_job='a snapshot is one artifact') }}"
  gather_facts: false
  tasks:
    # A node that gives no answer keeps its sessions from the earlier snapshot.
    - name: Describe the sessions
      nexus.fleet.workspace_info:
        secrets: "{{ nexus_file | default('') | length > 0 }}"
        scrollback: "{{ nexus_scrollback | default(false, true) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      no_log: "{{ nexus_file | default('') | length > 0 and not nexus_show_secrets | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_found

    # nx skips this, and saves the answers itself with the same code.
    - name: Save and report
      ansible.builtin.include_tasks: tasks/save_snapshot.yml
      tags: report
