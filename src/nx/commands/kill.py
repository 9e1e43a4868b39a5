from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import DEFAULT
from nx import options
from nx.address import Address
from nx.fleet import Fleet
from nx.removing import kill
from nx.resolve import resolve_to_change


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
    resolved = resolve_to_change(fleet, names, on, "Kill", yes, with_records=True)
    return kill(fleet, resolved.addresses, resolved.errors, grace).report(_killed, as_json)


def _killed(address: Address) -> str:
    return f"Killed {'pane' if ':' in address.name and address.mux.startswith(DEFAULT) else 'session'} {address}"
