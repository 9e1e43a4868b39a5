import sys

import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, from_kind
from nx import options, output, reading
from nx.fleet import Fleet
from nx.live.follow import Printer, Vanished, follow
from nx.live.link import links
from nx.resolve import resolve

TERMINAL_LINES = 100


@options.fleet_command("logs")
@options.on
@click.option("-n", "--lines", type=click.IntRange(min=0), help="Default: 100 on a terminal, all when piped.")
@click.option("-f", "--follow", "following", is_flag=True, help="Go on with new output until the command exits.")
@options.color
@options.as_json
@click.argument("names", metavar="NAME...", nargs=-1, shell_complete=options.complete_session)
def command(
    fleet: Fleet, on: str | None, lines: int | None, following: bool, color: bool, as_json: bool, names: tuple[str, ...]
) -> int:
    """Print a session's scrollback, or follow it.

    With --on and no NAME, every session of those nodes.

    \b
    Example:
      nx logs dev-server/api | grep ERROR
      nx logs -f --on gpu
    """
    if not (names or on):
        raise click.UsageError("Give a NAME, or --on PATTERN.")
    if lines == 0 and not following:
        raise click.UsageError("--lines 0 makes sense only with --follow.")
    names = names or ("*",)
    lines = TERMINAL_LINES if lines is None and sys.stdout.isatty() else lines
    if following:
        return _follow(fleet, names, on, lines, color, as_json)
    return reading.show(reading.capture(fleet, names, on, lines or 0, color), names, as_json)


def _follow(fleet: Fleet, names: tuple[str, ...], on: str | None, lines: int | None, color: bool, as_json: bool) -> int:
    fleet.terminal.stay_in_client()
    resolved = resolve(fleet, names, on, always_list=True, reach=True)
    status = output.fail_each(resolved.errors)
    printer = Printer(resolved.addresses if len(names) > 1 or resolved.globbed else (), as_json)
    with links(fleet, resolved.listing.answers) as made:
        for address, end in follow(made, resolved.addresses, printer, recent=lines, color=color):
            if isinstance(end, Vanished):
                printer.gap(address, "the session has gone")
            elif isinstance(end, NexusError):
                status = max(status, output.fail(from_kind(end.kind, f"{address}: {end}")))
    return status
