---
- name: Mend tmux.conf, or with --check --diff report its drift
  hosts: "{{ nexus_on | default('all', true) }}"
  gather_facts: false
  pre_tasks:
    - name: Choose the hosts
      ansible.builtin.import_tasks: tasks/spare_local.yml
  roles:
    - nexus.fleet.tmux_conf
  tasks:
    - name: Report
      ansible.builtin.include_tasks: tasks/report.yml
      vars:
        nexus_outcome: "{{ tmux_conf_result }}"
      tags: report
