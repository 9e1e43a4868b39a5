"""What a node has and how it is set up, by topic, in one round trip."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .. import logind, packages
from ..errors import NexusError
from ..launcher import LOGIN_SECONDS
from ..mux.registry import nexus_server
from ..node import Node, Settings, succeeded
from ..shell import Plan, Reply, call

# What the node's side runs, besides `sh` and the multiplexer.
TOOLS = (
    *("awk", "cat", "cksum", "date", "dd", "du", "find", "grep", "head", "id", "ln", "ls", "mkdir", "mkfifo", "mktemp"),
    *("mv", "od", "ps", "rm", "sed", "sleep", "stty", "tail", "tee", "tr", "tty", "uname", "wc", "xargs"),
)


@dataclass(frozen=True)
class Account:
    user: str
    root: bool


def _account(reply: Reply) -> Account:
    number, _, user = reply.text.strip().partition("\n")
    return Account(user or number, number == "0")


def _line(reply: Reply) -> str:
    return reply.text.strip()


TOPICS: dict[str, Callable[[Settings], Plan[Any]]] = {
    "tmux": lambda settings: nexus_server(settings).program(),
    "conf": lambda settings: nexus_server(settings).conf_file.read(),
    "server": lambda settings: nexus_server(settings).running_server(),
    "start_up": lambda settings: nexus_server(settings).start_up(),
    "exit_unattached": lambda settings: nexus_server(settings).exit_unattached(),
    "account": lambda _: Plan("nx_print_account", _account),
    "charset": lambda settings: Plan(call("nx_print_charset", settings.remote), _line, seconds=LOGIN_SECONDS),
    "logout": lambda _: logind.read(),
    "package_manager": lambda _: packages.detect(),
    "missing_tools": lambda _: Plan(call("nx_print_missing_tools", *TOOLS), lambda reply: reply.text.splitlines()),
}


def inspect(node: Node, topics: Sequence[str]) -> dict[str, Any]:
    """With no topics, the node is not contacted."""
    chosen = [topic for topic in TOPICS if topic in topics]
    found = dict(zip(chosen, node.attempt([TOPICS[topic](node.settings) for topic in chosen])))
    missing = found.get("missing_tools")
    if missing and isinstance(missing, list) and any(isinstance(each, NexusError) for each in found.values()):
        raise NexusError(f"utilities are missing: {', '.join(missing)}")
    return {topic: succeeded(each) for topic, each in found.items()}
