import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from nx.fleet import Fleet
from nx.resolve import Names
from nx.sessions.agents.prompt import prompt
from nx.ui import options
from nx.ui.report import report


@options.fleet_command("prompt", **options.TEXT_FOLLOWS)
@options.on
@click.option(
    "--wait", is_flag=True, help="Return when the turn ends; exit 1 if the agent fails or needs a person first."
)
@options.timeout
@options.yes
@options.as_json
@options.name
@click.argument("words", metavar="TEXT...", nargs=-1, required=True)
def command(
    fleet: Fleet,
    on: str | None,
    wait: bool,
    timeout: float | None,
    yes: bool,
    as_json: bool,
    name: str,
    words: tuple[str, ...],
) -> int:
    """Give a coding agent a prompt, and check that it was taken.

    It refuses an agent that is blocked, absent or being typed to. A lone - reads the prompt from stdin.
    With --wait, --json holds the answer.

    \b
    Example:
      nx prompt --wait review Run the tests and fix what fails
    """
    if timeout and not wait:
        raise Invalid("--timeout goes with --wait.")
    text = options.text_of(options.text_after_name(words), enter=True)
    return report(prompt(fleet, Names([name], on, yes), wait, timeout, as_json, text=text), "Prompted {}", as_json)
