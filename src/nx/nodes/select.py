"""Which nodes a command is about."""

import click

from nx.ui import options

some_nodes = click.argument("nodes", metavar="[NODE]...", nargs=-1, shell_complete=options.complete_node)


def pattern(nodes: tuple[str, ...], on: str | None) -> str:
    """A NODE may be a group, too."""
    if nodes and on:
        raise click.UsageError("Give nodes or --on, not both.")
    if not all(node.strip() for node in nodes):
        raise click.UsageError("A node's name is empty.")
    return ",".join(nodes) or on or "all"
