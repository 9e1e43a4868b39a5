---
- name: Mend tmux.conf, or with --check --diff report its drift
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default(''), spare_local=true) }}"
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
