"""Finding the agents."""

from dataclasses import dataclass
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NotFound, Unsupported
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.states import AgentState, rules
from nx.address import Address
from nx.fleet import Fleet
from nx.listing import Listing, node_error
from nx.resolve import Names, resolve


@dataclass(frozen=True)
class FleetAgents:
    agents: list[tuple[str, AgentState]]  # with its node; those who need a person first
    listing: Listing

    @classmethod
    def of(cls, listing: Listing) -> "FleetAgents":
        listing.raise_any(Invalid, NotFound, Unsupported)
        found = [
            (node, AgentState(**each))
            for node in listing.distinct_nodes()
            for each in listing.answers[node].get("agents", ())
        ]
        return cls(sorted(found, key=lambda each: each[1].urgency), listing)

    def as_json(self) -> dict[str, Any]:
        agents = [{"node": node, **vars(state)} for node, state in self.agents]
        return {"agents": agents, "unreachable": self.listing.unreachable_json()}


def list_agents(fleet: Fleet, on: str | None, **arguments: Any) -> FleetAgents:
    rules()  # a fault in the user's file is bad configuration, and no failure of the play's
    return FleetAgents.of(Listing(fleet.ask("agents", [on or "all"], **arguments)))


def agents_of(fleet: Fleet, names: Names) -> FleetAgents:
    """Of one session, which is reported even if it holds none."""
    return agents_at(fleet, resolve(fleet, names, always_list=True).one())


def agents_at(fleet: Fleet, address: Address) -> FleetAgents:
    listing = Listing(fleet.ask_named("agents", [address.node], name=address.name, mux=address.mux))
    if listing.silent:
        raise node_error(address.node, listing.answers[address.node])
    return FleetAgents.of(listing)
