"""Scripts that put a session on a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from ...errors import Invalid
from ...shell import call
from ...shell_library import for_terminal
from .quoting import argument, literal
from .server import Server, name_arguments


def attach(server: Server, name: str, read_only: bool) -> str:
    if read_only and ":" in name:
        raise Invalid(
            "tmux shows a pane by making it the active one, so a read-only attach takes a session, not a pane."
        )
    attaching = call("nx_attach_read_only" if read_only else "nx_attach", *name_arguments(name))
    return for_terminal(f"{server.setup}\n{attaching}")


def switch_client(server: Server, name: str, otherwise: str) -> str:
    """From inside this very server, move the caller's client to the session. From any other, run `otherwise`."""
    return for_terminal(f"{server.setup}\n{call('nx_switch_client', *name_arguments(name))}\n") + otherwise


def new_window(title: str, argv: Sequence[str], key: str) -> str:
    """For a caller inside any tmux server: the script that goes to the window with that key, or makes one."""
    name, command = literal(title).replace(";", "_"), map(argument, argv)
    marking = (";", "set-option", "-w", "remain-on-exit", "off", ";", "set-option", "-w", "@nx_attached", key)
    making = call("exec tmux", "new-window", "-n", name, *command, *marking)
    return for_terminal(f"{call('nx_go_to_window', key)}\n") + making
