---
- name: Give AWX the job templates of Nexus
  hosts: localhost
  connection: local
  gather_facts: false
  roles:
    - nexus.fleet.awx
