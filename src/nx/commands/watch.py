import contextlib

import click

from ansible_collections.nexus.fleet.plugins.module_utils.model import count
from nx.fleet import Fleet
from nx.sessions.watch import watch
from nx.ui import options, output
from nx.ui.notify import Notifier


@options.fleet_command("watch")
@options.on
@click.option("--for", "pattern", metavar="REGEX", help="Also report a line that matches.")
@click.option("--quiet", metavar="SECONDS", type=options.positive_duration, help="Also report a silence this long.")
@click.option(
    "--notify", "urls", metavar="URL", multiple=True, envvar="NX_NOTIFY", help="An apprise URL (or NX_NOTIFY)."
)
@click.option("--content", is_flag=True, help="Put the question or the matching line into notifications.")
@options.as_json
def command(
    fleet: Fleet,
    on: str | None,
    pattern: str | None,
    quiet: float | None,
    urls: tuple[str, ...],
    content: bool,
    as_json: bool,
) -> None:
    """Report the fleet's events as they happen.

    Sessions that start, exit, are lost or go; nodes lost or back; agents that change state.

    \b
    Example:
      nx watch --for 'loss=nan' --notify ntfy://my-topic
    """
    fleet.terminal.stay_in_client()
    notifier = Notifier(urls, content) if urls else None
    with watch(fleet, on, pattern, quiet) as watched, contextlib.ExitStack() as stack:
        if notifier:
            stack.callback(notifier.close)
        for event in watched.events(lambda nodes: output.note(f"Watching {count(nodes, 'node')}")):
            if notifier:
                notifier.tell(event)
            if as_json:
                output.emit_json(event.as_json())
            elif event.content:
                output.say(f"{event.time} {event.title}: {event.content}")
            else:
                output.say(f"{event.time} {event.title}")
