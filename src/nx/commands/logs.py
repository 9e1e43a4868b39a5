import sys

import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, from_kind
from ansible_collections.nexus.fleet.plugins.module_utils.jobs.news import VANISHED
from ansible_collections.nexus.fleet.plugins.module_utils.model import KILLED, LOST
from nx import options, output, reading
from nx.fleet import Fleet
from nx.live.follow import Following
from nx.live.link import links
from nx.live.printer import Printer
from nx.resolve import resolve

TERMINAL_LINES = 100
_ENDINGS = {
    KILLED: "the session was killed",
    LOST: "it was lost with its tmux server, and its last output may be missing",
    VANISHED: "the session has gone, and its last lines may be missing",
}


@options.fleet_command("logs")
@options.on
@click.option("-n", "--lines", type=click.IntRange(min=0), help="Default: 100 on a terminal, all when piped.")
@click.option("-f", "--follow", "following", is_flag=True, help="Go on with new output until the command exits.")
@click.option("--history", is_flag=True, help="The last job of that name, or of that id, that was reaped or killed.")
@options.color
@options.as_json
@click.argument("names", metavar="NAME...", nargs=-1, shell_complete=options.complete_session)
def command(
    fleet: Fleet,
    on: str | None,
    lines: int | None,
    following: bool,
    history: bool,
    color: bool,
    as_json: bool,
    names: tuple[str, ...],
) -> int:
    """Print a job's whole output or a shell's scrollback, or follow it.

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
    if history and following:
        raise click.UsageError("A job in the history has ended, so there is nothing to follow.")
    names = names or ("*",)
    lines = TERMINAL_LINES if lines is None and sys.stdout.isatty() else lines
    if following:
        return _follow(fleet, names, on, lines, color, as_json)
    read = reading.capture(fleet, names, on, history, recorded=True, lines=lines or 0, color=color)
    return reading.show(fleet, read, names, color, as_json)


def _follow(fleet: Fleet, names: tuple[str, ...], on: str | None, lines: int | None, color: bool, as_json: bool) -> int:
    fleet.terminal.stay_in_client()
    resolved = resolve(fleet, names, on, always_list=True, with_records=True, reach=True)
    status = output.fail_each(resolved.errors)
    printer = Printer(resolved.addresses if len(names) > 1 or resolved.globbed else (), as_json)
    with links(fleet, resolved.listing.answers) as made:
        for address, end in Following(printer, lines, color).to_the_end(made, resolved.addresses):
            if isinstance(end, NexusError):
                status = max(status, output.fail(from_kind(end.kind, f"{address}: {end}")))
            elif end.how in _ENDINGS:
                printer.gap(address, _ENDINGS[end.how])
    return status
