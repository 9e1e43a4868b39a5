import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from nx import options, waiting
from nx.act import act
from nx.fleet import Fleet
from nx.resolve import resolve_to_change


@options.fleet_command("prompt", **options.TEXT_FOLLOWS)
@options.on
@click.option("--wait", is_flag=True, help="Return when the turn ends; exit 1 if the agent needs a person first.")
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

    \b
    Example:
      nx prompt --wait review Run the tests and fix what fails
    """
    if timeout and not wait:
        raise Invalid("--timeout goes with --wait.")
    resolved = resolve_to_change(fleet, [name], on, "Prompt", yes)
    text = options.text_of(options.text_after_name(words), enter=True)
    acted = act(fleet, "prompt", resolved.addresses, resolved.errors, text=text, reach=wait)
    if wait and acted.done:
        return waiting.for_turn(fleet, acted, timeout).conclude(as_json)
    return acted.report("Prompted {}", as_json)
