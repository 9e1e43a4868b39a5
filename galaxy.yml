---
namespace: nexus
name: fleet
version: 0.2.0
readme: README.md
authors:
  - The Nexus maintainers
description: List, start, read, type into and clean up tmux sessions across an inventory, with no agent on the nodes.
license:
  - GPL-3.0-or-later
tags: [linux, tools, tmux, ssh]
repository: https://galaxy.ansible.com/ui/repo/published/nexus/fleet/
build_ignore:
  - .*
  - "*.egg-info"
  - "*.tar.gz"
  - "**/__pycache__"
  - bin
  - build
  - dist
  - execution-environment.yml
  - extensions
  - hatch_build.py
  - nx
  - playbooks/collections
  - pyproject.toml
  - requirements*.txt
  - scripts
  - src
  - tests
