"""Build the argv that starts or resumes an agent."""

import json
from collections.abc import Callable

from ...module_utils.errors import Invalid
from .model import Agent, LaunchRules

HookCommand = Callable[[str], str]


def start_argv(agent: Agent, hook: HookCommand | None = None, prompt: str | None = None) -> list[str]:
    """`hook` gives the shell command for an event. It is used if the agent can take it."""
    launch = _launch(agent)
    argv = [*launch.command, *_hook_arguments(agent, hook)]
    if prompt:
        if not launch.with_prompt:
            raise Invalid(f"{agent.name} cannot start with a prompt: its rules have no launch.with_prompt")
        argv += _fill(launch.with_prompt, "{prompt}", prompt)
    return argv


def resume_argv(agent: Agent, conversation: str | None, hook: HookCommand | None = None) -> list[str]:
    """Reopen that conversation or, with None, the latest one in the working directory. Empty if it cannot."""
    launch = _launch(agent)
    arguments = _fill(launch.resume, "{id}", conversation) if conversation else launch.resume_latest
    return [*launch.command, *_hook_arguments(agent, hook), *arguments] if arguments else []


def _launch(agent: Agent) -> LaunchRules:
    if agent.launch is None:
        raise Invalid(f"{agent.name} cannot be started: its rules have no launch section")
    return agent.launch


def _hook_arguments(agent: Agent, hook: HookCommand | None) -> list[str]:
    if hook is None or not agent.hooks:
        return []
    hooks = {
        event: [{"matcher": entry.matcher, "hooks": [{"type": "command", "command": hook(event)}]}]
        for event, entry in agent.hooks.items()
    }
    return _fill(_launch(agent).with_hooks, "{settings}", json.dumps({"hooks": hooks}))


def _fill(words: tuple[str, ...], slot: str, value: str) -> list[str]:
    return [word.replace(slot, value) for word in words]
