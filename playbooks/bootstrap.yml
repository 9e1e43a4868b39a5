---
- name: Make hosts into nodes
  hosts: "{{ query('nexus.fleet.hosts', nexus_on | default(''), spare_local=true) }}"
  gather_facts: false
  tasks:
    # A host that a role cannot reach would leave the play, and with the last one the report would go.
    - name: See which hosts answer
      nexus.fleet.node_info:
        gather: [account]
      failed_when: false
      ignore_unreachable: true
      register: nexus_outcome
      tags: report

    - name: Prepare the hosts
      when: nexus_outcome.msg is not defined
      block:
        - name: Install tmux
          ansible.builtin.import_role:
            name: nexus.fleet.node

        - name: Install its configuration
          ansible.builtin.import_role:
            name: nexus.fleet.tmux_conf

        - name: Note the result
          ansible.builtin.set_fact:
            nexus_outcome: >-
              {{ ({'needs_tmux': true} if node_ready is skipped else node_ready)
                 | combine(tmux_conf_result, {'changed': node_ready is skipped or node_ready.changed or tmux_conf_result.changed}) }}
          tags: report
      rescue:
        - name: Note the failure
          ansible.builtin.set_fact:
            nexus_outcome: "{{ ansible_failed_result }}"
          tags: report

    - name: Report
      ansible.builtin.import_tasks: tasks/report.yml
      tags: report
