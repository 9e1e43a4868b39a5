---
- name: Make hosts into nodes
  hosts: "{{ nexus_on | default('all', true) | nexus.fleet.hosts_to_change(groups) }}"
  gather_facts: false
  roles:
    - nexus.fleet.node
    - nexus.fleet.tmux_conf
  tasks:
    - name: Report
      ansible.builtin.include_tasks: tasks/report.yml
      vars:
        nexus_outcome: "{{ node_ready | combine(tmux_conf_result, {'changed': node_ready.changed or tmux_conf_result.changed}) }}"
      tags: report
