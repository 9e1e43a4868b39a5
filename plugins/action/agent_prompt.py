"""The controller reads the agent's state before and after each step of a prompt."""

from typing import Any

from ..module_utils.ansible_adapter import Operation, Options, Result, report, targets
from ..module_utils.errors import NexusError, Unreachable
from ..module_utils.model import Target
from ..module_utils.mux.registry import multiplexer
from ..module_utils.node import Node
from ..module_utils.operations.outcome import Outcome
from ..plugin_utils.agents.prompt import prompt
from ..plugin_utils.agents.states import AgentState, rules
from ..plugin_utils.node_action import NodeAction


class ActionModule(NodeAction):
    _supports_async = False

    def operation(self, module: Any) -> Operation:
        agents = rules()

        def run(node: Node, options: Options, check: bool) -> Result:
            outcome: Outcome[AgentState] = Outcome()
            for given in targets(options):
                target = Target(given.name, multiplexer(node.settings, given.mux).name)
                try:
                    outcome.done[target] = prompt(node, target, options["text"], agents, check)
                except Unreachable:
                    raise
                except NexusError as error:
                    outcome.failed[target] = error
            return report(
                outcome, bool(outcome.done), lambda now: {"pane": now.pane, "agent": now.agent, "state": now.state}
            )

        return run
