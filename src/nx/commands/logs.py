import sys

import click

from nx import options, reading
from nx.fleet import Fleet

TERMINAL_LINES = 100


@options.fleet_command("logs")
@options.on
@click.option("-n", "--lines", type=click.IntRange(min=1), help="Default: 100 on a terminal, all when piped.")
@options.color
@options.as_json
@options.names
def command(fleet: Fleet, on: str | None, lines: int | None, color: bool, as_json: bool, names: tuple[str, ...]) -> int:
    """Print a session's scrollback.

    \b
    Example:
      nx logs dev-server/api | grep ERROR
    """
    lines = lines or (TERMINAL_LINES if sys.stdout.isatty() else 0)
    return reading.show(reading.capture(fleet, names, on, lines, color), names, as_json)
