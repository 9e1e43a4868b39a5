"""The action of `session_send`, and of every other module that needs nothing more from the controller."""

from ..plugin_utils.node_action import NodeAction


class ActionModule(NodeAction):
    pass
