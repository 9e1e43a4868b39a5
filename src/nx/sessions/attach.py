"""Putting a session on the user's terminal without nesting one tmux in another."""

import hashlib
import os

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.module_utils.model import Session
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import NexusServer, multiplexer
from nx.address import Address
from nx.fleet import Fleet
from nx.live.endpoint import Endpoint
from nx.ui.output import printable

# A new window gets the tmux server's environment, but needs the caller's to find the same sockets.
_PASSED_ON = ("HOME", "PATH", "TMUX_TMPDIR", "SSH_AUTH_SOCK", "XDG_RUNTIME_DIR")


def check_terminal(fleet: Fleet) -> None:
    if not fleet.terminal.interactive and not os.environ.get("TMUX"):
        raise Invalid("Attaching needs a terminal. To read a session from a script, use `nx peek` or `nx logs`.")


def birth_of(session: Session) -> str:
    """What tells it from a later session of its name."""
    return session.job or session.created or ""


def attach_to(fleet: Fleet, address: Address, endpoint: Endpoint, birth: str, read_only: bool = False) -> None:
    check_terminal(fleet)
    fleet.terminal.replace_process(attaching(address, endpoint, birth, read_only))


def attaching(address: Address, endpoint: Endpoint, birth: str, read_only: bool = False) -> list[str]:
    """The program that does it. Inside tmux it ends at once."""
    mux = multiplexer(endpoint.settings, address.mux)
    argv = endpoint.command.argv(mux.attach(address.name, read_only), terminal=True)
    if not os.environ.get("TMUX"):
        return argv
    variables = [f"{name}={os.environ[name]}" for name in _PASSED_ON if name in os.environ]
    key = hashlib.sha256(repr((address, endpoint.command.identity, birth, read_only)).encode()).hexdigest()[:16]
    script = NexusServer.new_window(printable(str(address)), ["env", "-u", "TMUX_TMPDIR", *variables, *argv], key)
    if endpoint.command.own_account and not read_only:
        script = mux.switch_to(address.name, otherwise=script)
    return ["/bin/sh", "-c", script]
