"""The action of the tmux_conf module."""

from ..plugin_utils.conf_template import ConfAction


class ActionModule(ConfAction):
    pass
