"""The action of the agent_prompt module."""

from ..module_utils.ansible_adapter import Options, Result
from ..plugin_utils.agent_action import AgentAction
from ..plugin_utils.agents.model import Agents
from ..plugin_utils.agents.pane import AgentPane
from ..plugin_utils.agents.prompt import prompt


class ActionModule(AgentAction):
    def serve(self, pane: AgentPane, agents: Agents, options: Options, check: bool) -> Result:
        now = prompt(pane, options["text"], agents, check)
        return {"pane": now.pane, "agent": now.agent, "state": now.state}
