---
galaxy_info:
  author: The Nexus maintainers
  description: Keep a node's tmux.conf as the template says
  license: GPL-3.0-or-later
  min_ansible_version: "2.18"
dependencies: []
