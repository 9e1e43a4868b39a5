"""What the actions for coding agents share. The node reports its panes, and the controller has the rules."""

from typing import Any

from ..module_utils.ansible_adapter import Operation, Options, Result, report, targets
from ..module_utils.errors import NexusError, Unreachable
from ..module_utils.model import Target
from ..module_utils.mux.registry import multiplexer
from ..module_utils.node import Node
from ..module_utils.operations.outcome import Outcome
from .agents.model import Agents
from .agents.pane import AgentPane
from .agents.states import rules
from .node_action import NodeAction


class AgentAction(NodeAction):
    _supports_async = False
    changes = True

    def serve(self, pane: AgentPane, agents: Agents, options: Options, check: bool) -> Result:
        """For a subclass: one session's result."""
        raise NotImplementedError

    def operation(self, module: Any) -> Operation:
        agents = rules()

        def run(node: Node, options: Options, check: bool) -> Result:
            outcome: Outcome[Result] = Outcome()
            for given in targets(options):
                target = Target(given.name, multiplexer(node.settings, given.mux).name)
                try:
                    result = self.serve(AgentPane(node, target, agents), agents, options, check)
                    outcome.done[target] = {**result, **vars(target)}
                except Unreachable:
                    raise
                except NexusError as error:
                    outcome.failed[target] = error
            return report(outcome, self.changes and bool(outcome.done), dict)

        return run
