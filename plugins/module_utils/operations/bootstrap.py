"""Making a host a node: tmux, the directories, and sessions that outlive a logout."""

from __future__ import annotations

from dataclasses import dataclass

from .. import advice, logind, packages
from ..errors import NexusError, NotInstalled, ReplyLost, Stalled, Unreachable, Unsupported
from ..mux.registry import nexus_server
from ..node import Node
from ..shell import Plan, Reply, call, quote_path
from .node_info import inspect

STATE_DIRECTORY = "~/.local/state/nexus"


@dataclass(frozen=True)
class Readiness:
    version: str
    made_directories: bool
    began_lingering: bool
    remedy: str  # what is left to do for sessions to outlive a logout


def install(node: Node, manager: str, check: bool) -> bool:
    """False if tmux was there."""
    by_hand = f"{packages.MANAGERS[manager].program} {packages.MANAGERS[manager].verb} tmux"
    try:
        if node.run(nexus_server(node.settings).program()).path:
            return False
    except NexusError as error:
        # This is the first step under `become`, and a refusal looks like a shell that ended early.
        if isinstance(error, Stalled) or (isinstance(error, Unreachable) and not isinstance(error, ReplyLost)):
            raise
        raise NotInstalled(
            f"tmux is missing, and installing it needs root ({str(error).strip()}). "
            f"{advice.BECOME_PASSWORD}, or have `{by_hand}` run there"
        ) from None
    if not check:
        node.run(packages.install(manager, "tmux"))
    return True


def prepare(node: Node, linger: bool, check: bool) -> Readiness:
    found = inspect(node, ["tmux", "logout"])
    program, logout = found["tmux"], found["logout"]
    if program.path and program.problem:
        raise Unsupported(f"{program.problem}. Install a newer one; if it is off the PATH, name it in nexus_tmux")
    if not program.path:
        raise NotInstalled(
            f"{program.problem}. Install tmux 3.0 or later; if it is off the PATH, name it in nexus_tmux"
        )
    made = node.run(_directories(node, check))
    if not (linger and logout.kills and not logout.lingers):
        return Readiness(program.version, made, False, logout.remedy)
    if check:
        return Readiness(program.version, made, True, "")
    logout = node.run(logind.enable_lingering())
    return Readiness(program.version, made, logout.lingers, logout.remedy)


def _directories(node: Node, check: bool) -> Plan[bool]:
    def parse(reply: Reply) -> bool:
        if reply.status:
            raise NexusError(reply.text.strip().rpartition("\n")[2])
        return bool(reply.text)

    paths = map(quote_path, (nexus_server(node.settings).conf_file.directory, STATE_DIRECTORY))
    return Plan(call("nx_make_directories", check, *paths), parse, changes=not check)
