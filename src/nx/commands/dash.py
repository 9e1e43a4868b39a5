from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import DEFAULT
from nx.dash import dashboard
from nx.fleet import Fleet
from nx.listing import Listing, list_sessions
from nx.live.link import links
from nx.sessions import attach
from nx.ui import options, output


@options.fleet_command("dash")
@options.on
def command(fleet: Fleet, on: str | None) -> int:
    """Show a live, read-only wall of sessions.

    Enter attaches to the chosen one, and q leaves.

    \b
    Example:
      nx dash --on gpu
    """
    fleet.terminal.stay_in_client()
    listing = list_sessions(fleet, [on or "all"], with_endpoint=True)
    listing.warn_of_unknown()
    nodes = Listing(listing.distinct_answers())
    addresses = [entry.address for entry in nodes.live_entries if entry.session.mux == DEFAULT]
    if not addresses:
        output.say("No active sessions to display")
        return 0
    if not fleet.terminal.interactive:
        raise Invalid("The dashboard needs a terminal. From a script, use `nx peek '*/*'`.")
    with links(fleet, nodes.answers) as made:
        chosen = dashboard.show(made, addresses)
    if chosen:
        attach.attach_to(fleet, chosen, made[chosen.node].endpoint())
    return 0
