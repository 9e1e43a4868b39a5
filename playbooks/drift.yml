---
- name: Mend tmux.conf, or with --check --diff report its drift
  hosts: "{{ nexus_on | default('all', true) | nexus.fleet.hosts_to_change(groups) }}"
  gather_facts: false
  tasks:
    - name: Keep tmux.conf as the template says
      nexus.fleet.tmux_conf:
      run_once: "{{ nexus_fan_out | default(false) | bool }}"
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      tags: report
