"""The command that starts an agent."""

import shlex
from dataclasses import replace

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.module_utils.model import Launch
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import NexusServer
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.launch import resume_argv, start_argv
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.states import rules


def agent_launch(launch: Launch, name: str, prompt: str | None) -> Launch:
    """With hooks for this run only. A command that the user gave stands in for the agent's usual one."""
    known = rules()
    if name.lower() not in known:
        raise Invalid(f"There are no rules for the agent '{name}'. Known: {', '.join(sorted(known))}.")
    agent = known[name.lower()]
    if agent.launch and launch.command_line:
        agent = replace(agent, launch=replace(agent.launch, command=launch.argv or _words(launch.command)))
    argv = start_argv(agent, NexusServer.hook_command, prompt)
    resume = resume_argv(agent, "{id}" if agent.hooks else None, NexusServer.hook_command)
    return replace(launch, command="", argv=tuple(argv), resume=tuple(resume))


def _words(command: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(command))
    except ValueError as error:
        raise Invalid(f"The command cannot be read: {error}") from None
