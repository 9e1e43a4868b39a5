---
- name: Apply a workspace
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default('')) }}"
  gather_facts: false
  tasks:
    - name: Apply a workspace
      nexus.fleet.workspace:
        src: "{{ nexus_file | default('') | string }}"
        variable: nexus_workspace
        label: "{{ nexus_label | default('') | string }}"
        directory: "{{ nexus_directory | default('') | string }}"
        nodes: "{{ [nexus_on | default('', true)] | flatten | join(',') }}"
        default_nodes: "{{ nexus_default_node | default('') | string }}"
        prune: "{{ nexus_prune | default(false, true) }}"
        prune_only: "{{ nexus_prune_only | default(omit) }}"
        columns: "{{ nexus_columns | default(200, true) }}"
        rows: "{{ nexus_rows | default(50, true) }}"
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      tags: report
