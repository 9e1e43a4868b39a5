from pathlib import Path

import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from nx.fleet import Fleet
from nx.transfer.sources import files_to_push
from nx.transfer.transfers import Transferred, Transfers, push, reach
from nx.ui import options, output


@options.fleet_command("push")
@options.on
@click.option("-a", "--all", "everything", is_flag=True, help="Also what git ignores, and .git.")
@options.as_json
@click.argument("source", metavar="SRC", type=click.Path(exists=True, path_type=Path))
@click.argument("destination", metavar="DEST")
def command(fleet: Fleet, on: str | None, everything: bool, as_json: bool, source: Path, destination: str) -> int:
    """Copy a file, or what a directory holds, into the directory DEST on nodes.

    It leaves out what git ignores, and never deletes. A relative DEST starts at the node's home.

    \b
    Example:
      nx push --on gpu . project
    """
    files = files_to_push(source, everything)
    nodes = reach(fleet, fleet.nodes_to_change(on or fleet.config.default_node))
    return report_transfers(push(fleet, nodes, files, destination), "Pushed to {node}:{path}", as_json)


def report_transfers(transfers: Transfers, sentence: str, as_json: bool) -> int:
    done = [{"node": node, **vars(each)} for node, each in transfers.items() if isinstance(each, Transferred)]
    errors = [each for each in transfers.values() if isinstance(each, NexusError)]
    if as_json:
        output.emit_json({"nodes": done, "errors": list(map(output.error_json, errors))})
    else:
        output.say(*(f"{sentence.format(**each)} ({each['bytes']:,} bytes)" for each in done))
    return output.fail_each(errors)
