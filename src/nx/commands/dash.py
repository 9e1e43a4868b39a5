import gc
import importlib
import sys
import threading

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from nx.dash.feed import Feed
from nx.fleet import Fleet
from nx.listing import list_sessions
from nx.live.link import links
from nx.ui import options, output


@options.fleet_command("dash")
@options.on
def command(fleet: Fleet, on: str | None) -> int:
    """Show the fleet's sessions live, those who need a person first.

    Enter attaches to the chosen one, ? shows the other keys, and q leaves.

    \b
    Example:
      nx dash --on gpu
    """
    fleet.terminal.stay_in_client()
    if not (fleet.terminal.interactive and sys.stdout.isatty()):
        listing = list_sessions(fleet, [on or "all"])
        listing.warn_of_unknown()
        if listing.entries:
            raise Invalid("The dashboard needs a terminal. From a script, use `nx list` or `nx peek '*/*'`.")
        output.say("No active sessions to display")
        return 0
    gc.disable()  # it would be a fifth of the import, which goes on while the play and the nodes answer
    threading.Thread(target=importlib.import_module, args=("nx.dash.app",), daemon=True).start()
    # This play contacts no node, so none can hold up the screen.
    with links(fleet, fleet.ask("nodes", [on or "all"], gather=[], with_endpoint=True)) as made:
        feed = Feed(made)
        from nx.dash.app import Dashboard

        gc.freeze()
        gc.enable()
        dashboard = Dashboard(fleet, made, feed)
        dashboard.run()
    return dashboard.return_code or 0
