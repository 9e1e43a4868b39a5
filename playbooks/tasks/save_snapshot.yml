---
- name: Save the snapshot  # noqa: run-once[task]
  nexus.fleet.snapshot_file:
    answers: >-
      {{ nexus_found | nexus.fleet.by_host(inventory_hostname) if 'nodes' in nexus_found else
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
    aggregate: false
  run_once: true

- name: Report
  ansible.builtin.import_tasks: report.yml
  vars:
    nexus_outcome: "{{ {'nodes': nexus_saved.hosts | to_json} if 'nodes' in nexus_found | default({}) else nexus_saved.hosts[inventory_hostname] }}"
    report_did: Saved
    report_otherwise: No sessions
    report_tolerate: [not_installed]
