---
- name: Report the drift
  hosts: all
  gather_facts: false
  check_mode: true
  roles:
    - nexus.fleet.tmux_conf
  tasks:
    - name: Check that only the edited node has drifted
      ansible.builtin.assert:
        that: tmux_conf_result.conf == ('drift' if inventory_hostname == groups.all[0] else 'ok')

- name: Mend it
  hosts: all[0]
  gather_facts: false
  roles:
    - nexus.fleet.tmux_conf
  tasks:
    - name: End the session, which must still be there
      nexus.fleet.session:
        name: molecule
        state: absent
      register: ended

    - name: Check the backup and the reload
      ansible.builtin.assert:
        that:
          - ended is changed
          - tmux_conf_result.backup | length > 0
          - tmux_conf_result.reloaded
