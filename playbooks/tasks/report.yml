---
- name: Publish the result
  ansible.builtin.set_stats:
    data:
      nexus_result: "{{ nexus_outcome.nodes | from_json if 'nodes' in nexus_outcome else {inventory_hostname: nexus_outcome} }}"
