from nx import options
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

    \b
    Example:
      nx kill dev-server/api
      nx kill --grace 60 'gpu*/train-*'
    """
    resolved = resolve_to_change(fleet, names, on, "Kill", yes)
    return kill(fleet, resolved.addresses, resolved.errors, grace).report("Killed session {}", as_json)
