"""The node searches its panes. Coding agents keep theirs short, so the controller searches their conversations."""

from typing import Any

from ..module_utils.ansible_adapter import Operation, Options, Result
from ..module_utils.errors import NexusError
from ..module_utils.follow.patterns import matching_lines
from ..module_utils.mux.registry import DEFAULT, multiplexer
from ..module_utils.node import Node
from ..plugin_utils.agents.model import Agents
from ..plugin_utils.agents.states import rules, sight
from ..plugin_utils.agents.transcripts import Transcript, can_be_read, reading
from ..plugin_utils.node_action import NodeAction


class ActionModule(NodeAction):
    def operation(self, module: Any) -> Operation:
        agents = rules()

        def run(node: Node, options: Options, check: bool) -> Result:
            result: Result = module.run(node, options, check)
            if DEFAULT in node.settings.muxes:
                _add_conversations(node, options, agents, result)
            return result

        return run


def _add_conversations(node: Node, options: Options, agents: Agents, result: Result) -> None:
    views = node.run(multiplexer(node.settings, DEFAULT).observe())
    found = [sighting for view in views if can_be_read(sighting := sight(view, agents))]
    plans = [reading(node, each) for each in found]
    transcripts: list[Transcript | NexusError] = node.attempt(plans)
    for state, read in zip((each.state for each in found), transcripts, strict=True):
        if isinstance(read, NexusError):
            result["unanswered"].append({"mux": DEFAULT, **read.about(state.name).as_data()})
            continue
        place = {"name": state.name, "pane": state.pane, "mux": DEFAULT}
        lines = matching_lines(options["pattern"], read.lines, options["ignore_case"])
        said = "".join("".join(lines).split())

        def is_repeated(match: Result, place: Result = place, said: str = said) -> bool:
            """On the screen a line has a bullet, and may be wrapped."""
            return place.items() <= match.items() and bool(said) and "".join(match["line"].split())[1:] in said

        result["matches"] = [each for each in result["matches"] if not is_repeated(each)]
        result["matches"] += [{**place, "line": line} for line in lines]
