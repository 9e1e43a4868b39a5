# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
attributes:
  async:
    description: Can run under the C(async) keyword.
    support: none
    details: The template is rendered on the controller.
notes:
  - The wanted tmux.conf is the template of the role C(nexus.fleet.tmux_conf), rendered with that role's defaults and
    the host's C(tmux_conf_*) variables.
"""
