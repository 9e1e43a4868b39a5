"""Making a host a node: tmux, the directories, and sessions that outlive a logout."""

from __future__ import annotations

from dataclasses import dataclass

from .. import logind, packages
from ..errors import NexusError, NotInstalled, ReplyLost, Stalled, Unreachable, Unsupported
from ..mux.tmux import conf_file, health
from ..mux.tmux.server import Server
from ..node import Node
from ..shell import Plan, Reply, quote_path
from ..ssh_agent import STATE_DIRECTORY
from .inspection import inspect


@dataclass(frozen=True)
class Readiness:
    program: health.Program
    made_directories: bool
    began_lingering: bool
    remedy: str  # what is left to do for sessions to outlive a logout


def install(node: Node, manager: str, check: bool) -> bool:
    """False if tmux was there."""
    by_hand = packages.MANAGERS[manager].by_hand
    try:
        if node.run(health.program(Server.of(node.settings))).path:
            return False
    except NexusError as error:
        # This is the first step under `become`, and a refusal looks like a shell that ended early.
        if isinstance(error, Stalled) or (isinstance(error, Unreachable) and not isinstance(error, ReplyLost)):
            raise
        raise NotInstalled(
            f"tmux is missing, and installing it needs root ({str(error).strip()}). "
            f"Give a become password with -K, or have `{by_hand}` run there"
        ) from None
    if not check:
        node.run(packages.install_tmux(manager))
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
    made = node.run(_directories(check))
    if not (linger and logout.kills and not logout.lingers):
        return Readiness(program, made, False, logout.remedy)
    if check:
        return Readiness(program, made, True, "")
    logout = node.run(logind.enable_lingering())
    return Readiness(program, made, logout.lingers, logout.remedy)


def _directories(check: bool) -> Plan[bool]:
    def parse(reply: Reply) -> bool:
        if reply.status:
            raise NexusError(reply.text.strip().rpartition("\n")[2])
        return bool(reply.text)

    make = "true" if check else '(umask 077; mkdir -p "$nx_directory") || return'
    paths = " ".join(map(quote_path, (conf_file.DIRECTORY, STATE_DIRECTORY)))
    script = f'for nx_directory in {paths}; do [ -d "$nx_directory" ] || {{ echo made; {make}; }}; done'
    return Plan(script, parse, changes=not check)
