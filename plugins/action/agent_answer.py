"""The action of the agent_answer module."""

from ..module_utils.ansible_adapter import Options, Result
from ..plugin_utils.agent_action import AgentAction
from ..plugin_utils.agents.answer import answer
from ..plugin_utils.agents.model import Agents
from ..plugin_utils.agents.pane import AgentPane


class ActionModule(AgentAction):
    def serve(self, pane: AgentPane, agents: Agents, options: Options, check: bool) -> Result:
        option, now = answer(pane, options["choice"], options["dialog"].strip(), check)
        return {"pane": now.pane, "agent": now.agent, "state": now.state, "option": vars(option)}
