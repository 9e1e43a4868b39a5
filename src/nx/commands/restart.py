import click

from nx import options
from nx.act import act
from nx.fleet import Fleet
from nx.resolve import resolve_to_change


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
    resolved = resolve_to_change(fleet, names, on, "Restart", yes, with_records=True)
    acted = act(fleet, "restart", resolved.addresses, resolved.errors, force=force, grace=grace)
    return acted.report("Restarted {}", as_json)
