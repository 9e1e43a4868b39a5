import click

from nx.fleet import Fleet
from nx.resolve import Names
from nx.sessions.agents.answer import answer
from nx.ui import options
from nx.ui.report import report


@options.fleet_command("answer")
@options.on
@click.option("--dialog", metavar="ID", help="Only if it still asks this, by its id in `nx agents --json`.")
@options.as_json
@options.name
@click.argument("words", metavar="CHOICE...", nargs=-1, required=True)
def command(fleet: Fleet, on: str | None, dialog: str | None, as_json: bool, name: str, words: tuple[str, ...]) -> int:
    """Answer a coding agent's dialog, and check that it has gone.

    CHOICE is an option's number, or words that only one option is or begins with. `nx agents --explain NAME` has them.

    \b
    Example:
      nx answer review no
    """
    results = answer(fleet, Names([name], on), " ".join(words), dialog)
    return report(results, lambda each: f"Answered {each}: {results.done[each]['option']['label']}", as_json)
