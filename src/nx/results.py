"""Run a playbook on exact sessions, and sort out what became of each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, NotFound, from_data
from ansible_collections.nexus.fleet.plugins.module_utils.model import Waited
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.states import AgentState
from nx.address import Address
from nx.engine.play import Result
from nx.fleet import Answers, Fleet
from nx.listing import Listing, node_error, node_failed
from nx.resolve import not_found
from nx.ui import output


@dataclass
class Results:
    done: dict[Address, Result] = field(default_factory=dict)
    skipped: list[Address] = field(default_factory=list)  # neither done nor failed: there was nothing to change
    errors: list[NexusError] = field(default_factory=list)  # each says what it is about
    failed: dict[Address, NexusError] = field(default_factory=dict)  # the same by session, as the nodes gave them
    answers: Answers = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        return {
            "sessions": [{"node": address.node, **result} for address, result in self.done.items()],
            "errors": [output.error_json(error) for error in self.errors],
        }


@dataclass
class Waits(Results):
    """`done` holds what each session has come to."""

    @classmethod
    def collect(
        cls,
        ends: Iterable[tuple[Address, Waited | AgentState | NexusError]],
        errors: Sequence[NexusError],
        first_only: bool = False,
    ) -> "Waits":
        waits = cls(errors=list(errors))
        for address, end in ends:
            if isinstance(end, NexusError):
                waits.errors.append(end.about(address))
            else:
                waits.done[address] = {"event": "state", **vars(end), "name": address.name, "mux": address.mux}
                if first_only:
                    return cls(waits.done)
        return waits


def play_on(
    fleet: Fleet,
    playbook: str,
    addresses: Sequence[Address],
    errors: Sequence[NexusError] = (),
    also_on: Sequence[str] = (),
    **arguments: Any,
) -> Results:
    """`errors` are those met on the way here, to be reported with the rest. `also_on` are nodes with no target."""
    results = Results(errors=list(errors))
    if not addresses:
        return results
    targets = [vars(address) for address in addresses]
    answers = fleet.ask_named(playbook, [*(each.node for each in addresses), *also_on], targets=targets, **arguments)
    failed_nodes = {node: node_error(node, answer) for node, answer in answers.items() if node_failed(answer)}
    results.answers = answers
    results.errors += {str(error): error for error in failed_nodes.values()}.values()
    by_address = {
        Address(node, each["name"], mux): each
        for node, answer in answers.items()
        for each in (*answer.get("sessions", ()), *answer.get("failures", ()))
        for mux in ("", each["mux"])
    }
    missing = []
    for address in dict.fromkeys(addresses):
        found = by_address.get(address)
        if address.node in failed_nodes:
            results.failed[address] = failed_nodes[address.node]
        elif found is None:
            results.skipped.append(address)
        elif "error" not in found:
            results.done[Address(address.node, address.name, found["mux"])] = found
        else:
            error = results.failed[address] = from_data(found)
            if isinstance(error, NotFound):
                missing.append(address)
            else:
                results.errors.append(error.about(address))
    results.errors += explain_missing(fleet, missing)
    return results


def explain_missing(fleet: Fleet, addresses: Sequence[Address]) -> list[NexusError]:
    """The errors, with near names. Those cost a play, which is why only a failure pays for it."""
    if not addresses:
        return []
    listing = Listing(fleet.ask_named("list", [address.node for address in addresses]))
    return [not_found(address, listing) for address in addresses]
