import contextlib

import click

from ansible_collections.nexus.fleet.plugins.module_utils.model import count
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.states import rules
from nx.fleet import Fleet
from nx.github.bridge import Bridge, only_watcher_of
from nx.github.repository import Repository
from nx.sessions.watch import watch
from nx.ui import options, output
from nx.ui.notify import Notifier
from nx.unattended.recovery import FIRST_WAIT, Recovery
from nx.unattended.roster import Roster


@options.fleet_command("watch")
@options.on
@click.option("--for", "pattern", metavar="REGEX", help="Also report a line that matches.")
@click.option("--quiet", metavar="SECONDS", type=options.positive_duration, help="Also report a silence this long.")
@click.option(
    "--notify", "urls", metavar="URL", multiple=True, envvar="NX_NOTIFY", help="An apprise URL (or NX_NOTIFY)."
)
@click.option("--content", is_flag=True, help="Put the question or the matching line into notifications.")
@click.option("--recover", is_flag=True, help="Get agents going again after an outage, a limit or a crash.")
@click.option("--recover-after", metavar="SECONDS", type=options.positive_duration, help="The first wait. Default: 20.")
@click.option("--github", metavar="OWNER/REPO", help="Give each agent an issue in this private repository, through gh.")
@click.option("--from", "logins", metavar="LOGIN", multiple=True, help="Whose replies count there. Default: gh's own.")
@options.as_json
def command(
    fleet: Fleet,
    on: str | None,
    pattern: str | None,
    quiet: float | None,
    urls: tuple[str, ...],
    content: bool,
    recover: bool,
    recover_after: float | None,
    github: str | None,
    logins: tuple[str, ...],
    as_json: bool,
) -> None:
    """Report the fleet's events as they happen.

    Sessions that start, exit, are lost or go; nodes lost or back; agents that change state.

    \b
    Example:
      nx watch --for 'loss=nan' --notify ntfy://my-topic
      nx watch --recover --github me/agents
    """
    fleet.terminal.stay_in_client()
    if (logins and not github) or (recover_after and not recover):
        raise click.UsageError("--from goes with --github, and --recover-after with --recover.")
    repository = Repository(github) if github is not None else None
    notifier = Notifier(urls, content) if urls else None
    with watch(fleet, on, pattern, quiet) as watched, contextlib.ExitStack() as stack:
        if notifier:
            stack.callback(notifier.close)
        roster, bridge = Roster(rules()), None
        if recover:
            watched.beside(Recovery(watched.links, roster, watched.tell, recover_after or FIRST_WAIT).run)
        if repository:
            stack.enter_context(only_watcher_of(repository.name))
            allowed = [login.strip(" @") for given in logins for login in given.split(",") if login.strip(" @")]
            bridge = Bridge(repository, allowed, watched.links, roster, watched.tell)
            watched.beside(bridge.run)
        on_view = roster.take if recover or bridge else None
        for event in watched.events(lambda nodes: output.note(f"Watching {count(nodes, 'node')}"), on_view):
            if bridge and event.event == "gave-up":
                bridge.note(event)
            if notifier:
                notifier.tell(event)
            if as_json:
                output.emit_json(event.as_json())
            elif event.content:
                output.say(f"{event.time} {event.title}: {event.content}")
            else:
                output.say(f"{event.time} {event.title}")
