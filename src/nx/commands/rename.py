import click

from nx.fleet import Fleet
from nx.sessions.rename import rename
from nx.ui import options
from nx.ui.report import report


@options.fleet_command("rename")
@options.as_json
@click.argument("old", shell_complete=options.complete_session)
@click.argument("new")
def command(fleet: Fleet, as_json: bool, old: str, new: str) -> int:
    """Give a session or a queued job another name.

    \b
    Example:
      nx rename gpu1/train-3 best
    """
    results = rename(fleet, old, new)
    return report(results, lambda address: f"Renamed {address} to {results.done[address]['to']}", as_json)
