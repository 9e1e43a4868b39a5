import time
from pathlib import Path

import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError
from ansible_collections.nexus.fleet.plugins.plugin_utils.workspaces.snapshot import default_path
from nx.fleet import Fleet
from nx.ui import options, output
from nx.workspaces.snapshot import save


@options.fleet_command("snapshot")
@options.on
@click.option("--scrollback", is_flag=True, help="Also save each pane's history.")
@click.option("--forget", metavar="WHAT", multiple=True, help="Drop carried-over sessions: NODE/NAME, NODE or a glob.")
@click.option("--every", metavar="DURATION", type=options.positive_duration, help="Go on saving, such as every 5m.")
@options.as_json
@click.argument("file", required=False, type=click.Path(path_type=Path))
def command(
    fleet: Fleet,
    on: str | None,
    scrollback: bool,
    forget: tuple[str, ...],
    every: float | None,
    as_json: bool,
    file: Path | None,
) -> int:
    """Save every session, with its windows, panes, directories and commands.

    Sessions that a reboot or an outage has taken are carried over until they are restored, killed or forgotten.

    \b
    Example:
      nx snapshot
      nx snapshot --every 5m
      nx snapshot --forget 'old-server/*'
    """
    path = file or default_path()
    if every:
        fleet.terminal.stay_in_client()
    status = save(fleet, path, on, scrollback, forget, as_json)
    while every:
        time.sleep(every)
        try:
            save(fleet, path, on, scrollback, (), as_json)
        except BrokenPipeError:
            raise
        except (NexusError, OSError) as error:  # the next one may work
            output.fail(error if isinstance(error, NexusError) else Invalid(str(error)))
    return status
