"""The action of the agent_transcript module."""

from ..module_utils.ansible_adapter import Options, Result
from ..plugin_utils.agent_action import AgentAction
from ..plugin_utils.agents.model import Agents
from ..plugin_utils.agents.pane import AgentPane
from ..plugin_utils.agents.transcripts import agent_of, reading


class ActionModule(AgentAction):
    changes = False

    def serve(self, pane: AgentPane, agents: Agents, options: Options, check: bool) -> Result:
        now = pane.look()
        read = pane.node.run(reading(pane.node, now, options["last"]))
        read = read.up_to_answer_of(options["prompt"]) if options["prompt"] else read
        whole = {} if options["last"] else {"messages": [*map(vars, read.utterances)], "lines": read.lines}
        return {"agent": agent_of(now), "conversation": read.conversation, "answer": read.answer, **whole}
