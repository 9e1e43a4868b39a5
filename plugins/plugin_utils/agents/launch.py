"""Build the argv that starts or resumes an agent."""

import json
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace

from ...module_utils.errors import Invalid
from ...module_utils.model import NEW_CONVERSATION
from .model import Agent, Agents, LaunchRules
from .transcripts import FORMATS

HookCommand = Callable[[str], str]


def agent_named(name: str, agents: Agents, command: str, argv: Sequence[str]) -> Agent:
    """A command that the user gave stands in for the agent's usual one."""
    if not (agent := agents.get(name.strip().lower())):
        raise Invalid(f"There are no rules for the agent '{name}'. Known: {', '.join(sorted(agents))}.")
    try:
        words = tuple(argv or shlex.split(command))
    except ValueError as error:
        raise Invalid(f"The command cannot be read: {error}") from None
    return replace(agent, launch=replace(_launch(agent), command=words)) if words else agent


def start_argv(agent: Agent, hook: HookCommand | None = None, prompt: str | None = None) -> list[str]:
    """`hook` gives the shell command for an event. It is used if the agent can take it."""
    launch = _launch(agent)
    argv = _common(agent, hook)
    if agent.name in FORMATS and not {*launch.with_id[:1], *launch.resume[:1]} & set(launch.command):
        argv += _fill(launch.with_id, "{id}", NEW_CONVERSATION)
    if prompt:
        if not launch.with_prompt:
            raise Invalid(f"{agent.name} cannot start with a prompt: its rules have no launch.with_prompt")
        if prompt.lstrip().startswith("!"):
            raise Invalid(f"{agent.name} may run a prompt that begins with '!' as a shell command. Reword it.")
        argv += _fill(launch.with_prompt, "{prompt}", prompt)
    return argv


def resume_argv(agent: Agent, hook: HookCommand | None = None) -> list[str]:
    """With `{id}` where its conversation can be known, and otherwise for the latest one. Empty if it cannot."""
    launch = _launch(agent)
    arguments = launch.resume if agent.hooks or agent.name in FORMATS else launch.resume_latest
    return [*_common(agent, hook), *arguments] if arguments else []


def _launch(agent: Agent) -> LaunchRules:
    if agent.launch is None:
        raise Invalid(f"{agent.name} cannot be started: its rules have no launch section")
    return agent.launch


def _common(agent: Agent, hook: HookCommand | None) -> list[str]:
    launch = _launch(agent)
    argv = [*launch.command, *(word for word in launch.always if word not in launch.command)]
    if hook is None or not agent.hooks:
        return argv
    hooks = {
        event: [{"matcher": entry.matcher, "hooks": [{"type": "command", "command": hook(event)}]}]
        for event, entry in agent.hooks.items()
    }
    return argv + _fill(launch.with_hooks, "{settings}", json.dumps({"hooks": hooks}))


def _fill(words: tuple[str, ...], slot: str, value: str) -> list[str]:
    return [word.replace(slot, value) for word in words]
