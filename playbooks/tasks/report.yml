---
# A playbook puts its failures off until here, so that they are published too.
- name: Publish the result  # noqa: run-once[task]
  ansible.builtin.set_stats:
    data:
      nexus_result: "{{ report_results if report_results is defined else lookup('nexus.fleet.results', 'nexus_outcome') }}"
  run_once: true

- name: Report the result  # noqa: run-once[task]
  nexus.fleet.report:
    results: "{{ report_results if report_results is defined else lookup('nexus.fleet.results', 'nexus_outcome') }}"
    did: "{{ report_did | default('') }}"
    would: "{{ report_would | default('') }}"
    otherwise: "{{ report_otherwise | default('Nothing to do') }}"
    tolerate: "{{ report_tolerate | default([]) }}"
    tolerate_some: "{{ report_tolerate_some | default([]) }}"
  run_once: true
  register: report_summary

- name: End unless a host has failed
  ansible.builtin.meta: end_play
  when: report_summary.failures | default({}) | length == 0

- name: Mark the hosts that have failed
  nexus.fleet.report:
    result: "{{ report_summary.failures[inventory_hostname] }}"
  when: inventory_hostname in report_summary.failures
