import click

from nx.fleet import Fleet
from nx.resolve import Names
from nx.sessions.restart import restart
from nx.ui import options
from nx.ui.report import report


@options.fleet_command("restart")
@options.on
@click.option("-f", "--force", is_flag=True, help="Stop the command first if it still runs.")
@options.grace
@options.yes
@options.as_json
@options.names
def command(
    fleet: Fleet, on: str | None, force: bool, grace: float | None, yes: bool, as_json: bool, names: tuple[str, ...]
) -> int:
    """Run the command of an exited or lost session again, with its directory, environment and log.

    \b
    Example:
      nx restart --force --grace 10 dev-server/api
    """
    return report(restart(fleet, Names(names, on, yes), force=force, grace=grace), "Restarted {}", as_json)
