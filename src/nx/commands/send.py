import re

import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.module_utils.jobs.patterns import check_pattern
from ansible_collections.nexus.fleet.plugins.module_utils.keys import check_key
from ansible_collections.nexus.fleet.plugins.module_utils.model import Condition
from nx import options, output, waiting
from nx.act import act
from nx.fleet import Fleet
from nx.resolve import resolve_to_change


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
    keys = [check_key(word) for word in words] if raw else None
    waits = wait_for is not None
    if waits:
        check_pattern(wait_for or "")
    elif timeout:
        raise Invalid("--timeout goes with --wait-for.")
    resolved = resolve_to_change(fleet, [name], on, "Send to", yes, always_list=waits, reach=waits)
    text = None if raw else options.text_of(words, enter=not no_enter)
    if wait_for:
        condition = Condition(wait_for, timeout=timeout or 0, typed=text or "")
        return waiting.send_and_wait(fleet, resolved, condition, text=text, keys=keys, enter=not no_enter).conclude(
            as_json
        )
    acted = act(fleet, "send", resolved.addresses, resolved.errors, text=text, keys=keys, enter=not no_enter)
    if acted.done and text and re.fullmatch(r"(?i)(C-|ctrl[-+]|\^)[a-z\\]", text):
        output.note(f"Hint: that was typed as text. To press the key: nx send --raw {name} C-{text[-1].lower()}")
    return acted.report("Sent to {}", as_json)
