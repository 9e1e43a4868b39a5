import sys

import click

from nx.commands.peek import show
from nx.fleet import Fleet
from nx.resolve import Names
from nx.sessions.logs import follow
from nx.sessions.peek import peek
from nx.ui import options, output
from nx.ui.printer import Printer

TERMINAL_LINES = 100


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
        fleet.terminal.stay_in_client()
        return output.fail_each(
            follow(fleet, Names(names, on), lambda prefixed: Printer(prefixed, as_json), lines, color)
        )
    read = peek(fleet, Names(names, on), history, recorded=True, lines=lines or 0, color=color)
    return show(fleet, read, names, color, as_json)
