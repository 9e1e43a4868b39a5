---
- name: Save the snapshot  # noqa: run-once[task]
  nexus.fleet.snapshot_file:
    answers: >-
      {{ nexus_found.nodes | from_json if 'nodes' in nexus_found else
         dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, 'nexus_found'))) }}
    path: "{{ nexus_file | default('') | string }}"
    earlier: nexus_snapshot
    forget: "{{ nexus_forget | default([], true) }}"
  run_once: true
  register: nexus_saved

- name: Publish the snapshot  # noqa: run-once[task]
  ansible.builtin.set_stats:
    data:
      nexus_snapshot: "{{ nexus_saved.snapshot }}"
      nexus_result:
        carried: "{{ nexus_saved.carried }}"
        silent: "{{ nexus_saved.silent }}"
    aggregate: false
  run_once: true

- name: Fail where tmux could not be read
  ansible.builtin.fail:
    msg: "{{ nexus_saved.silent[inventory_hostname] }}"
  when: inventory_hostname in nexus_saved.broken
