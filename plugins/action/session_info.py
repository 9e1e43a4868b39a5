"""The node lists its sessions, and the controller adds the states of their coding agents."""

import functools
from typing import Any

from ..module_utils.ansible_adapter import Operation
from ..plugin_utils.agents.in_sessions import with_agents
from ..plugin_utils.node_action import NodeAction


class ActionModule(NodeAction):
    def operation(self, module: Any) -> Operation:
        return functools.partial(module.run, complete=with_agents)
