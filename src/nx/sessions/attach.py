"""Putting a session on the user's terminal without nesting one tmux in another."""

import os

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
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


def attach_to(fleet: Fleet, address: Address, endpoint: Endpoint, read_only: bool = False) -> None:
    check_terminal(fleet)
    mux = multiplexer(endpoint.settings, address.mux)
    argv = endpoint.command.argv(mux.attach(address.name, read_only), terminal=True)
    if os.environ.get("TMUX"):
        script = _new_window(str(address), argv)
        if endpoint.command.own_account and not read_only:
            script = mux.switch_to(address.name, otherwise=script)
        argv = ["/bin/sh", "-c", script]
    fleet.terminal.replace_process(argv)


def _new_window(title: str, argv: list[str]) -> str:
    variables = [f"{name}={os.environ[name]}" for name in _PASSED_ON if name in os.environ]
    return NexusServer.new_window(printable(title), ["env", "-u", "TMUX_TMPDIR", *variables, *argv])
