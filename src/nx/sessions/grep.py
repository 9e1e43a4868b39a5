"""Searching the fleet's scrollback."""

from dataclasses import dataclass
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from nx.address import Address
from nx.engine.play import Result
from nx.fleet import Fleet
from nx.listing import Listing


@dataclass(frozen=True)
class FleetMatches:
    matches: list[tuple[Address, Result]]
    listing: Listing

    def as_json(self) -> dict[str, Any]:
        matches = [{"node": address.node, **match} for address, match in self.matches]
        return {"matches": matches, "unreachable": self.listing.unreachable_json()}


def grep(fleet: Fleet, on: str | None, **arguments: Any) -> FleetMatches:
    listing = Listing(fleet.ask("grep", [on or "all"], **arguments))
    listing.raise_any(Invalid)
    matches = [
        (Address(node, match["name"], match["mux"]), match)
        for node in listing.distinct_nodes()
        for match in listing.answers[node].get("matches", ())
    ]
    return FleetMatches(matches, listing)
