---
- name: Save the snapshot  # noqa: run-once[task]
  nexus.fleet.snapshot_file:
    answers: "{{ lookup('nexus.fleet.results', 'nexus_found') }}"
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
    report_results: "{{ nexus_saved.hosts }}"
    report_did: Saved
    report_would: Would save
    report_otherwise: No sessions
    report_tolerate: [not_installed]
    report_tolerate_some: [unreachable]
