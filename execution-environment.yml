---
# Optional: as an AWX project, this repository runs in the stock image. This one has the collection built in.
version: 3
images:
  base_image:
    name: quay.io/centos/centos:stream10
dependencies:
  ansible_core:
    package_pip: ansible-core>=2.18
  ansible_runner:
    package_pip: ansible-runner>=2.4
  system:
    - openssh-clients
    - sshpass
  galaxy:
    collections:
      - name: fleet
        type: dir
additional_build_files:
  - src: galaxy.yml
    dest: fleet
  - src: README.md
    dest: fleet
  - src: meta
    dest: fleet/meta
  - src: plugins
    dest: fleet/plugins
  - src: roles
    dest: fleet/roles
  - src: playbooks/*.yml
    dest: fleet/playbooks
  - src: playbooks/tasks
    dest: fleet/playbooks/tasks
