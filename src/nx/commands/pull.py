from pathlib import Path

import click

from nx.commands.push import report_transfers
from nx.fleet import Fleet
from nx.transfer.transfers import pull, reach
from nx.ui import options


@options.fleet_command("pull")
@options.on
@options.as_json
@click.argument("source", metavar="SRC")
@click.argument("destination", metavar="DEST", type=click.Path(file_okay=False, path_type=Path))
def command(fleet: Fleet, on: str | None, as_json: bool, source: str, destination: Path) -> int:
    """Copy a file, or what a directory holds, from nodes into the directory DEST.

    From several nodes it lands in DEST/NODE. It never deletes. A relative SRC starts at the node's home.

    \b
    Example:
      nx pull --on gpu project/results results
    """
    nodes = reach(fleet, fleet.nodes_to_change(on or fleet.config.default_node))
    places = {node: destination / node.replace("/", "_") if len(nodes) > 1 else destination for node in nodes}
    return report_transfers(pull(fleet, nodes, source, places), "Pulled from {node} into {path}", as_json)
