from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import DEFAULT
from nx.address import Address
from nx.fleet import Fleet
from nx.resolve import Names
from nx.sessions.kill import kill
from nx.ui import options
from nx.ui.report import report


@options.fleet_command("kill")
@options.on
@options.grace
@options.yes
@options.as_json
@options.names
def command(fleet: Fleet, on: str | None, grace: float | None, yes: bool, as_json: bool, names: tuple[str, ...]) -> int:
    """End sessions, and whatever runs in them.

    Every process gets SIGTERM, and SIGKILL after the grace period. NAME:WINDOW.PANE ends only that pane.

    \b
    Example:
      nx kill dev-server/api
      nx kill --grace 60 'gpu*/train-*'
    """
    return report(kill(fleet, Names(names, on, yes), grace=grace), _killed, as_json)


def _killed(address: Address) -> str:
    is_pane = ":" in address.name and address.mux.startswith(DEFAULT)
    return f"Killed pane {address}" if is_pane else f"Killed session {address}"
