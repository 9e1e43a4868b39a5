---
galaxy_info:
  author: The Nexus maintainers
  description: Make a host ready for Nexus's sessions
  license: GPL-3.0-or-later
  min_ansible_version: "2.18"
dependencies: []
