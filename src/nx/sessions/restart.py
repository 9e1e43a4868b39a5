"""Running sessions' commands again."""

from typing import Any

from nx.fleet import Fleet
from nx.resolve import Names, resolve_to_change
from nx.results import Results, play_on


def restart(fleet: Fleet, names: Names, **arguments: Any) -> Results:
    resolved = resolve_to_change(fleet, names, "Restart", with_records=True)
    return play_on(fleet, "restart", resolved.addresses, resolved.errors, **arguments)
