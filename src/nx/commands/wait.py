import click

from nx.fleet import Fleet
from nx.resolve import Names
from nx.sessions.wait import wait
from nx.ui import options
from nx.ui.report import report_waits


@options.fleet_command("wait")
@options.on
@click.option("--exit", "for_exit", is_flag=True, help="Until the command exits (the default); returns its status.")
@click.option("--for", "pattern", metavar="REGEX", help="Until a line matches, in this run's output so far or later.")
@click.option("--quiet", metavar="SECONDS", type=options.positive_duration, help="Until it is silent for this long.")
@click.option("--state", "states", metavar="S,…", help="Until its coding agent is in a state, such as idle,blocked.")
@options.timeout
@click.option("--any", "first_only", is_flag=True, help="Return with the first session, not the last.")
@options.as_json
@options.names
def command(
    fleet: Fleet,
    on: str | None,
    for_exit: bool,
    pattern: str | None,
    quiet: float | None,
    states: str | None,
    timeout: float | None,
    first_only: bool,
    as_json: bool,
    names: tuple[str, ...],
) -> int:
    """Wait until sessions exit, print a line or fall silent.

    \b
    Example:
      nx wait api --for 'Listening on' --timeout 60
      nx wait 'gpu*/train' --exit
    """
    wanted = None if states is None else states.split(",")
    return report_waits(wait(fleet, Names(names, on), for_exit, pattern, quiet, wanted, timeout, first_only), as_json)
