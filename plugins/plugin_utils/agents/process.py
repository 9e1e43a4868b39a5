"""Tell from command lines which agent lives in a pane."""

import re
from collections.abc import Iterable

from .model import Agent, Agents

_INTERPRETER = re.compile(r"node(?:js)?[\d.]*|bun|deno|[Pp]ython[\d.]*|(?:ba|da|z)?sh")
# What follows is code. If it starts an agent, that has a process of its own.
_INLINE_CODE = re.compile(r"-[A-Za-z]*c|-e|-p|--eval|--print")
_TAKES_A_VALUE = frozenset({"-r", "--require", "--import", "--loader", "-W", "-X"})


def find_agent(commands: Iterable[str], agents: Agents) -> Agent | None:
    """The first agent among `commands`: with parents first, the one that owns the screen."""
    for command in commands:
        program = _program(command)
        for agent in agents.values():
            if program and agent.process.search(program):
                return agent
    return None


def _program(command: str) -> str:
    """The executable, or the script if that is an interpreter. Never a mere argument."""
    words = iter(command.split())
    executable = next(words, "")
    if not _INTERPRETER.fullmatch(executable.rpartition("/")[2]):
        return executable
    for word in words:
        if _INLINE_CODE.fullmatch(word):
            break
        if word in _TAKES_A_VALUE:
            next(words, None)
        elif not word.startswith("-") and word != "run":
            return word
    return ""
