"""Run a playbook on exact sessions, and sort out what became of each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, from_kind
from nx import output
from nx.address import Address
from nx.engine.play import Result
from nx.fleet import Answers, Fleet
from nx.listing import Listing, node_error, node_failed
from nx.resolve import not_found


@dataclass
class Acted:
    done: dict[Address, Result] = field(default_factory=dict)
    skipped: list[Address] = field(default_factory=list)  # neither done nor failed: there was nothing to change
    errors: list[NexusError] = field(default_factory=list)
    answers: Answers = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        return {
            "sessions": [{"node": address.node, **result} for address, result in self.done.items()],
            "errors": [output.error_json(error) for error in self.errors],
        }

    def report(self, sentence: str | Callable[[Address], str], as_json: bool) -> int:
        """Say `sentence` of each session that was served, and return the exit status."""
        if as_json:
            output.emit_json(self.as_json())
        else:
            for address in self.done:
                output.say(sentence(address) if callable(sentence) else sentence.replace("{}", str(address)))
        return output.fail_each(self.errors)


def act(
    fleet: Fleet, playbook: str, addresses: Sequence[Address], errors: Sequence[NexusError] = (), **variables: Any
) -> Acted:
    """`errors` are those met on the way here, to be reported with the rest."""
    acted = Acted(errors=list(errors))
    if not addresses:
        return acted
    targets = [vars(address) for address in addresses]
    acted.answers = fleet.ask_named(playbook, [address.node for address in addresses], targets=targets, **variables)
    failed_nodes = {node: node_error(node, result) for node, result in acted.answers.items() if node_failed(result)}
    acted.errors += {str(error): error for error in failed_nodes.values()}.values()
    results = {
        Address(node, each["name"], mux): each
        for node, result in acted.answers.items()
        for each in (*result.get("sessions", ()), *result.get("failures", ()))
        for mux in ("", each["mux"])
    }
    missing = []
    for address in dict.fromkeys(each for each in addresses if each.node not in failed_nodes):
        result = results.get(address)
        if result is None:
            acted.skipped.append(address)
        elif "error" not in result:
            acted.done[Address(address.node, address.name, result["mux"])] = result
        elif result["error"] == "not_found":
            missing.append(address)
        else:
            acted.errors.append(from_kind(result["error"], f"{address}: {result['msg']}"))
    acted.errors += explain_missing(fleet, missing)
    return acted


def explain_missing(fleet: Fleet, addresses: Sequence[Address]) -> list[NexusError]:
    """The errors, with near names. Those cost a play, which is why only a failure pays for it."""
    if not addresses:
        return []
    listing = Listing(fleet.ask_named("list", [address.node for address in addresses]))
    return [not_found(address, listing) for address in addresses]
