---
galaxy_info:
  author: The Nexus maintainers
  description: Give AWX the job templates of Nexus
  license: GPL-3.0-or-later
  min_ansible_version: "2.18"
dependencies: []
