import click

from nx.fleet import Fleet
from nx.sessions import grep
from nx.ui import options, output


@options.fleet_command("grep")
@options.on
@click.option("--ignore-case", is_flag=True, help="Match upper and lower case alike.")
@options.as_json
@click.argument("pattern", metavar="REGEX")
def command(fleet: Fleet, on: str | None, ignore_case: bool, as_json: bool, pattern: str) -> int:
    """Search the scrollback of every session.

    Prints NODE/NAME:LINE. Like grep, it exits 1 if nothing matches.

    \b
    Example:
      nx grep --on gpu 'loss=(nan|inf)'
    """
    found = grep.grep(fleet, on, pattern=pattern, ignore_case=ignore_case)
    found.listing.warn_of_unknown()
    if as_json:
        output.emit_json(found.as_json())
    elif found.matches:
        labels = {address: output.colored(output.printable(str(address)), "magenta") for address in dict(found.matches)}
        print("\n".join(f"{labels[address]}:{match['line']}" for address, match in found.matches))
    if found.matches:
        return 0
    return output.EXIT_CODES["unreachable"] if found.listing.unknown else 1
