---
# A playbook puts its failures off until here, so that they are published too.
- name: Publish the result
  ansible.builtin.set_stats:
    data:
      nexus_result: "{{ nexus_outcome | nexus.fleet.by_host(inventory_hostname) }}"
  run_once: "{{ 'nodes' in nexus_outcome | default({}) }}"

- name: Report the result
  nexus.fleet.report:
    result: "{{ nexus_outcome }}"
    did: "{{ report_did | default('') }}"
    otherwise: "{{ report_otherwise | default('Nothing to do') }}"
    tolerate: "{{ report_tolerate | default([]) }}"
  run_once: "{{ 'nodes' in nexus_outcome | default({}) }}"
