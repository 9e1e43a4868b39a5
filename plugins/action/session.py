"""The action of the session module."""

from typing import Any

from ..module_utils import advice
from ..module_utils.ansible_adapter import Options
from ..module_utils.errors import Invalid
from ..module_utils.mux.registry import NexusServer
from ..plugin_utils.agents.launch import agent_named, resume_argv, start_argv
from ..plugin_utils.agents.states import rules
from ..plugin_utils.launch_defaults import with_launch_defaults
from ..plugin_utils.node_action import NodeAction
from ..plugin_utils.transport.ansible_internals import Variable


class ActionModule(NodeAction):
    def starts_sessions(self, options: Options) -> bool:
        return bool(options["state"] == "present")

    def task_options(self, options: Options, task_vars: dict[str, Any]) -> Options:
        """The rules for agents are the controller's."""
        if not options["agent"]:
            if options["prompt"] or options["worktree"]:
                raise Invalid(f"A first prompt or a worktree goes with an agent: {advice.NAME_AGENT}.")
            return options
        agent, hook = (
            agent_named(options["agent"], rules(), options["command"], options["argv"]),
            NexusServer.hook_command,
        )
        argv = start_argv(agent, hook, options["prompt"])
        return {**options, "agent": agent.name, "command": "", "argv": argv, "resume": resume_argv(agent, hook)}

    def host_options(self, host: str, options: Options, variable: Variable) -> Options:
        if self.request and self.starts_sessions(options):
            return with_launch_defaults(options, self.request, variable)
        return options
