"""The action of the agent_wait module."""

from ..module_utils.ansible_adapter import Options, Result
from ..module_utils.errors import NexusError, TimedOut
from ..plugin_utils.agent_action import AgentAction
from ..plugin_utils.agents.model import Agents, State
from ..plugin_utils.agents.pane import AgentPane
from ..plugin_utils.agents.states import known_states


class ActionModule(AgentAction):
    changes = False

    def serve(self, pane: AgentPane, agents: Agents, options: Options, check: bool) -> Result:
        wanted, timeout = known_states(options["states"]), options["timeout"]
        over = {*wanted, State.ABSENT}
        now = pane.until(lambda now: now.seen.state in over, 0 if check else timeout, longest_pause=0.5).state
        if now.state in wanted or check:
            return vars(now)
        if now.state == State.ABSENT:
            raise NexusError("No agent runs in it")
        raise TimedOut(f"Timed out after {timeout:g} s: the agent is {now.state}")
