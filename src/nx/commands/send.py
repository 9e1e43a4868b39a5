import re

import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from nx.fleet import Fleet
from nx.resolve import Names
from nx.sessions.send import send
from nx.ui import options, output
from nx.ui.report import report


@options.fleet_command("send", **options.TEXT_FOLLOWS)
@options.on
@click.option("--raw", is_flag=True, help="TEXT is tmux key names, such as C-c. No Enter follows.")
@click.option("--no-enter", is_flag=True, help="Do not press Enter after the text.")
@click.option("--wait-for", metavar="REGEX", help="Then wait for a line that matches, not counting the echo.")
@options.timeout
@options.yes
@options.as_json
@options.name
@click.argument("words", metavar="TEXT...", nargs=-1, required=True)
def command(
    fleet: Fleet,
    on: str | None,
    raw: bool,
    no_enter: bool,
    wait_for: str | None,
    timeout: float | None,
    yes: bool,
    as_json: bool,
    name: str,
    words: tuple[str, ...],
) -> int:
    """Type into a session.

    The words are typed as they are, then Enter. A lone - reads the text from stdin. Options go before NAME.

    \b
    Example:
      nx send api git status
      nx send --raw api C-c
    """
    words = options.text_after_name(words)
    if raw and not words:
        raise Invalid("--raw needs a key name, such as C-c.")
    text, keys = ("", words) if raw else (options.text_of(words, enter=not no_enter), ())
    results = send(fleet, Names([name], on, yes), text, keys, not no_enter, wait_for, timeout)
    if results.done and re.fullmatch(r"(?i)(C-|ctrl[-+]|\^)[a-z\\]", text):
        output.note(f"Hint: that was typed as text. To press the key: nx send --raw {name} C-{text[-1].lower()}")
    return report(results, "Sent to {}", as_json)
