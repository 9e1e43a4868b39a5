import click

from nx.address import Address
from nx.fleet import Fleet
from nx.jobs.move import move
from nx.resolve import Names
from nx.ui import options
from nx.ui.report import report


@options.fleet_command("move")
@options.on
@click.option("--to", metavar="NODE", required=True, shell_complete=options.complete_node, help="Where they run next.")
@click.option("-d", "--dir", "directory", metavar="DIR", help="Where they start there. Default: where they did.")
@options.yes
@options.as_json
@options.names
def command(
    fleet: Fleet, on: str | None, to: str, directory: str | None, yes: bool, as_json: bool, names: tuple[str, ...]
) -> int:
    """Run queued, exited or lost jobs on another node.

    A job that was submitted joins that node's queue, and any other starts at once. A copy made by --push goes along.

    \b
    Example:
      nx move 'gpu1/train-*' --to gpu2
    """
    results = move(fleet, Names(names, on, yes), to, directory)

    def sentence(address: Address) -> str:
        return f"Moved {address} to {to}, in {results.done[address]['directory']}"

    return report(results, sentence, as_json)
