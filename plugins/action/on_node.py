"""The action of every module that needs nothing more from the controller."""

from ..plugin_utils.node_action import NodeAction


class ActionModule(NodeAction):
    pass
