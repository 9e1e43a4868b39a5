import sys

import click

from nx.address import is_glob
from nx.fleet import Fleet
from nx.resolve import Names
from nx.results import Results
from nx.sessions.peek import pages, peek
from nx.ui import options, output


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
    return show(fleet, peek(fleet, Names(names, on), lines=lines, color=color), names, color, as_json)


def show(fleet: Fleet, results: Results, names: tuple[str, ...], color: bool, as_json: bool) -> int:
    for address, result in results.done.items():
        if not as_json and (len(names) > 1 or is_glob(names[0].replace(address.name, ""))):
            print(output.colored(f"==> {output.printable(str(address))} <==", None, bold=True))
        texts, missing = [], []
        for page in pages(fleet, results, address, color):
            missing += page["missing"]
            if as_json:
                texts.append(page["text"])
            else:
                sys.stdout.write(page["text"] + ("\x1b[0m" if "\x1b" in page["text"] else ""))
        result.update(text="".join(texts), missing=missing)
        del result["cursor"]
        sys.stdout.flush()
        for what in missing:
            output.note(f"Warning: {address}: {what}")
    if as_json:
        output.emit_json(results.as_json())
    return output.fail_each(results.errors)
