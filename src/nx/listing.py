"""What the nodes say they have."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, Unreachable, from_kind
from ansible_collections.nexus.fleet.plugins.module_utils.model import Session, status_label
from nx import output
from nx.address import Address
from nx.engine.play import Result
from nx.fleet import Answers, Fleet


@dataclass(frozen=True)
class Entry:
    node: str
    session: Session

    @property
    def address(self) -> Address:
        return Address(self.node, self.session.name, self.session.mux)

    @property
    def label(self) -> str:
        return status_label(self.session.status, self.session.exit_code)

    def as_json(self) -> dict[str, Any]:
        return {"node": self.node, **vars(self.session)}


@dataclass(frozen=True)
class Gap:
    """A multiplexer that gave no list, on a node that answered."""

    node: str
    mux: str
    error: str
    msg: str

    @property
    def source(self) -> str:
        return f"{self.node}+{self.mux}"

    def as_error(self) -> NexusError:
        return from_kind(self.error, f"{self.source}: {self.msg}")


class Listing:
    def __init__(self, answers: Answers) -> None:
        self.answers = answers
        self.silent = {node: result["msg"] for node, result in answers.items() if node_failed(result)}
        self.gaps = [Gap(node, **each) for node, result in answers.items() for each in result.get("unanswered", ())]

    @property
    def entries(self) -> list[Entry]:
        return [
            Entry(node, Session(**each)) for node, result in self.answers.items() for each in result.get("sessions", ())
        ]

    @property
    def live_entries(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.session.is_only_a_record]

    @property
    def unknown(self) -> dict[str, str]:
        """The silent nodes that may have sessions. One without tmux has none."""
        return {node: why for node, why in self.silent.items() if self.answers[node]["error"] != "not_installed"}

    @property
    def unknown_gaps(self) -> list[Gap]:
        """Those that may have sessions."""
        return [gap for gap in self.gaps if gap.error != "not_installed"]

    def distinct(self, addresses: Sequence[Address]) -> list[Address]:
        """Each session once, although two inventory names lead to it."""
        seen: dict[tuple[str, str, str], Address] = {}
        for address in addresses:
            place = self.answers.get(address.node, {}).get("place", address.node)
            seen.setdefault((place, address.mux, address.name), address)
        return list(seen.values())

    def distinct_nodes(self) -> list[str]:
        return [address.node for address in self.distinct([Address(node, "") for node in self.answers])]

    def warn_of_unknown(self) -> None:
        for node, reason in self.unknown.items():
            output.note(f"Warning: {node} is unreachable, so this may be incomplete: {reason}")
        for gap in self.unknown_gaps:
            state = "was left out" if gap.error == "unsupported" else "is unreachable"
            output.note(f"Warning: {gap.source} {state}, so this may be incomplete: {gap.msg}")

    def as_json(self) -> dict[str, Any]:
        return {"sessions": [entry.as_json() for entry in self.entries], "unreachable": self.unreachable_json()}

    def unreachable_json(self) -> list[dict[str, str]]:
        nodes = [{"node": node, "reason": reason} for node, reason in self.silent.items()]
        return nodes + [{"node": gap.node, "mux": gap.mux, "reason": gap.msg} for gap in self.gaps]


def survey(fleet: Fleet, on: Sequence[str] = ("all",), **variables: Any) -> Listing:
    return Listing(fleet.ask("list", on, **variables))


def node_failed(result: Result) -> bool:
    """Whether the node as a whole gave no answer, rather than one of its sessions."""
    return "error" in result and "failures" not in result


def node_error(node: str, result: Result) -> NexusError:
    if result.get("unreachable"):
        return Unreachable(f"{node} is unreachable: {result['msg']}")
    return from_kind(result["error"], result["msg"] if result["error"] == "invalid" else f"{node}: {result['msg']}")
