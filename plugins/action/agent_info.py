"""The node reports its panes, and the controller reads the agents' states from them."""

from typing import Any

from ..module_utils.ansible_adapter import Operation, Options, Result
from ..module_utils.errors import NotFound
from ..module_utils.mux.registry import DEFAULT, multiplexer
from ..module_utils.node import Node, succeeded
from ..module_utils.operations.listing import identify
from ..module_utils.shell import Plan
from ..plugin_utils.agents.states import rules, state_of, states_in
from ..plugin_utils.node_action import NodeAction


class ActionModule(NodeAction):
    _supports_async = False

    def operation(self, module: Any) -> Operation:
        agents = rules()

        def run(node: Node, options: Options, check: bool) -> Result:
            mux = multiplexer(node.settings, options["mux"] or DEFAULT)
            plans: list[Plan[Any]] = [identify(node), mux.observe(options["name"])]
            place, views = map(succeeded, node.attempt(plans))
            if not options["name"]:
                states = [state for view in views if (state := state_of(view, agents)).agent]
            elif not (states := states_in(views, options["name"], agents)):
                raise NotFound(f"Session not found: {options['name']}")
            return {"changed": False, "agents": [vars(state) for state in states], "place": place}

        return run
