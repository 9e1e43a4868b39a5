---
- name: Leave this machine alone unless it is named
  ansible.builtin.meta: end_host
  when: nexus_on | default('') | length == 0 and 'nexus_implicit' in group_names
