---
- name: Make hosts into nodes
  hosts: "{{ nexus_on | default('all', true) }}"
  gather_facts: false
  pre_tasks:
    - name: Choose the hosts
      ansible.builtin.import_tasks: tasks/spare_local.yml
  roles:
    - nexus.fleet.node
    - nexus.fleet.tmux_conf
  tasks:
    - name: Report
      ansible.builtin.include_tasks: tasks/report.yml
      vars:
        nexus_outcome: "{{ node_ready | combine(tmux_conf_result, {'changed': node_ready.changed or tmux_conf_result.changed}) }}"
      tags: report
