"""Searching the fleet's scrollback."""

from dataclasses import dataclass
from typing import Any

from nx.address import Address
from nx.engine.play import Result
from nx.fleet import Fleet
from nx.listing import Listing, node_error


@dataclass(frozen=True)
class Found:
    matches: list[tuple[Address, Result]]
    listing: Listing

    def as_json(self) -> dict[str, Any]:
        matches = [{"node": address.node, **match} for address, match in self.matches]
        return {"matches": matches, "unreachable": self.listing.unreachable_json()}


def search(fleet: Fleet, pattern: str, on: str | None, ignore_case: bool) -> Found:
    listing = Listing(fleet.ask("grep", [on or "all"], pattern=pattern, ignore_case=ignore_case))
    for node, result in listing.answers.items():
        if result.get("error") == "invalid":
            raise node_error(node, result)
    matches = [
        (Address(node, match["name"], match["mux"]), match)
        for node in listing.distinct_nodes()
        for match in listing.answers[node].get("matches", ())
    ]
    return Found(matches, listing)
