import click

from nx import options, reading
from nx.fleet import Fleet


@options.fleet_command("peek")
@options.on
@click.option("-n", "--lines", type=click.IntRange(min=1), default=30, show_default=True, help="How many lines.")
@options.color
@options.as_json
@options.names
def command(fleet: Fleet, on: str | None, lines: int, color: bool, as_json: bool, names: tuple[str, ...]) -> int:
    """Show the last lines of a session.

    \b
    Example:
      nx peek -n 5 'gpu*/train-*'
    """
    return reading.show(fleet, reading.capture(fleet, names, on, lines=lines, color=color), names, color, as_json)
