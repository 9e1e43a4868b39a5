"""Putting a session on the user's terminal without nesting one tmux in another."""

import os
import shlex

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import multiplexer
from ansible_collections.nexus.fleet.plugins.module_utils.mux.tmux.text import argument, literal
from nx.address import Address
from nx.fleet import Fleet
from nx.output import printable
from nx.reaching import Route

# A new window gets the tmux server's environment, but needs the caller's to find the same sockets.
_PASSED_ON = ("HOME", "PATH", "TMUX_TMPDIR", "SSH_AUTH_SOCK", "XDG_RUNTIME_DIR")


def check_terminal(fleet: Fleet) -> None:
    if not fleet.terminal.interactive and not os.environ.get("TMUX"):
        raise Invalid("Attaching needs a terminal. To read a session from a script, use `nx peek` or `nx logs`.")


def attach(fleet: Fleet, address: Address, route: Route, read_only: bool = False) -> None:
    check_terminal(fleet)
    mux = multiplexer(route.settings, address.mux)
    argv = route.reach.argv(mux.attach(address.name, read_only), terminal=True)
    if os.environ.get("TMUX"):
        script = _new_window(str(address), argv)
        if route.reach.own_account and not read_only:
            script = mux.switch_to(address.name, otherwise=script)
        argv = ["/bin/sh", "-c", script]
    fleet.terminal.replace_process(argv)


def _new_window(title: str, argv: list[str]) -> str:
    variables = [f"{name}={os.environ[name]}" for name in _PASSED_ON if name in os.environ]
    command = " ".join(map(argument, ["env", "-u", "TMUX_TMPDIR", *variables, *argv]))
    name = shlex.quote(literal(printable(title)).replace(";", "_"))
    return f"exec tmux new-window -n {name} {command} \\; set-option -w remain-on-exit off"
