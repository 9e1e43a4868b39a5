"""What a node has and how it is set up, by topic, in one round trip."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .. import logind, packages
from ..login import DEFINE_LOGIN_ENVIRONMENT
from ..mux.tmux import conf_file, health
from ..mux.tmux.server import Server
from ..node import Node, succeeded
from ..shell import Plan, Reply


@dataclass(frozen=True)
class Account:
    user: str
    root: bool


def _account(reply: Reply) -> Account:
    number, _, user = reply.text.strip().partition("\n")
    return Account(user or number, number == "0")


def _charset(server: Server) -> Plan[str]:
    """Of the locale that a session gets. musl has no `locale`, and goes by the name."""
    log_in = f"{DEFINE_LOGIN_ENVIRONMENT}\nnx_login_environment\n" * server.remote
    ask = 'locale charmap || { nx_name=${LC_ALL:-${LC_CTYPE:-${LANG:-C}}}; echo "${nx_name#*.}"; }'
    return Plan(f"(\n{log_in}{ask}\n) 2>/dev/null", lambda reply: reply.text.strip())


TOPICS: dict[str, Callable[[Server], Plan[Any]]] = {
    "tmux": health.program,
    "conf": conf_file.read,
    "server": health.running_server,
    "account": lambda _: Plan("id -u; id -un 2>/dev/null", _account),
    "charset": _charset,
    "logout": lambda _: logind.survey(),
    "package_manager": lambda _: packages.detect(),
}


def inspect(node: Node, topics: Sequence[str]) -> dict[str, Any]:
    """With no topics, the node is not contacted."""
    server = Server.of(node.settings)
    chosen = [topic for topic in TOPICS if topic in topics]
    return dict(zip(chosen, map(succeeded, node.attempt([TOPICS[topic](server) for topic in chosen]))))
