import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.module_utils.jobs.patterns import check_pattern
from ansible_collections.nexus.fleet.plugins.module_utils.model import Condition
from nx import options, waiting
from nx.fleet import Fleet
from nx.resolve import resolve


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
    if for_exit + (pattern is not None) + (quiet is not None) + (states is not None) > 1:
        raise Invalid("Wait for one thing: --exit, --for, --quiet or --state.")
    if pattern is not None:
        check_pattern(pattern)
    condition = Condition(pattern or "", quiet or 0, timeout or 0)
    resolved = resolve(fleet, names, on, always_list=True, with_records=states is None, reach=True)
    if states is not None:
        return waiting.for_states(fleet, resolved, states.split(","), timeout, first_only).conclude(as_json)
    return waiting.wait(fleet, resolved, condition, first_only).conclude(as_json)
