"""What the nodes say they have."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import (
    Invalid,
    NexusError,
    NotInstalled,
    Unreachable,
    Unsupported,
    from_data,
)
from ansible_collections.nexus.fleet.plugins.module_utils.model import WAITING, Session, count, status_label
from ansible_collections.nexus.fleet.plugins.plugin_utils.aliases import first_names
from nx.address import Address
from nx.engine.play import Result
from nx.fleet import Answers, Fleet
from nx.ui import output


@dataclass(frozen=True)
class ListedSession:
    node: str
    session: Session

    @property
    def address(self) -> Address:
        return Address(self.node, self.session.name, self.session.mux)

    @property
    def pane_address(self) -> Address:
        """Of the pane that waits for an answer, or else of the active one."""
        pane = self.session.waiting_pane
        return replace(self.address, name=f"{self.session.name}:{pane}") if pane else self.address

    @property
    def label(self) -> str:
        session = self.session
        label = status_label(WAITING if session.waiting else session.status, session.exit_code)
        restarts = count(session.restarts, "restart") if session.restarts else ""
        return " ".join(filter(None, (label, session.agent_state, restarts)))

    def as_json(self) -> dict[str, Any]:
        return {"node": self.node, **vars(self.session)}


@dataclass(frozen=True)
class MuxFailure:
    """A multiplexer that gave no list, on a node that answered."""

    node: str
    mux: str
    error: NexusError

    @property
    def source(self) -> str:
        return f"{self.node}+{self.mux}"


class Listing:
    def __init__(self, answers: Answers) -> None:
        self.answers = answers
        self._errors = {node: from_data(result) for node, result in answers.items() if node_failed(result)}
        self.silent = {node: str(error) for node, error in self._errors.items()}
        self.mux_failures = [
            MuxFailure(node, each["mux"], from_data(each))
            for node, result in answers.items()
            for each in result.get("unanswered", ())
        ]

    @property
    def entries(self) -> list[ListedSession]:
        return [
            ListedSession(node, Session(**each))
            for node, result in self.answers.items()
            for each in result.get("sessions", ())
        ]

    @property
    def live_entries(self) -> list[ListedSession]:
        return [entry for entry in self.entries if not entry.session.is_only_a_record]

    @property
    def unknown(self) -> dict[str, str]:
        """The silent nodes that may have sessions. One without tmux has none."""
        return {node: str(error) for node, error in self._errors.items() if not isinstance(error, NotInstalled)}

    @property
    def unknown_muxes(self) -> list[MuxFailure]:
        """Those that may have sessions."""
        return [failure for failure in self.mux_failures if not isinstance(failure.error, NotInstalled)]

    def distinct(self, addresses: Sequence[Address]) -> list[Address]:
        """Each session once, although two inventory names lead to it."""
        first = first_names(self.answers)
        seen: dict[Address, Address] = {}
        for address in addresses:
            seen.setdefault(replace(address, node=first.get(address.node, address.node)), address)
        return list(seen.values())

    def distinct_nodes(self) -> list[str]:
        return list(dict.fromkeys(first_names(self.answers).values()))

    def distinct_answers(self) -> Answers:
        return {node: self.answers[node] for node in self.distinct_nodes()}

    def raise_any(self, *types: type[NexusError]) -> None:
        """For errors that are the command's, though a node has met them."""
        for node, error in self._errors.items():
            if isinstance(error, types):
                raise node_error(node, self.answers[node])

    def warn_of_unknown(self) -> None:
        for node, reason in self.unknown.items():
            output.note(f"Warning: {node} is unreachable, so this may be incomplete: {reason}")
        for failure in self.unknown_muxes:
            state = "was left out" if isinstance(failure.error, Unsupported) else "is unreachable"
            output.note(f"Warning: {failure.source} {state}, so this may be incomplete: {failure.error}")

    def as_json(self) -> dict[str, Any]:
        return {"sessions": [entry.as_json() for entry in self.entries], "unreachable": self.unreachable_json()}

    def unreachable_json(self) -> list[dict[str, str]]:
        nodes = [{"node": node, "reason": reason} for node, reason in self.silent.items()]
        return nodes + [
            {"node": failure.node, "mux": failure.mux, "reason": str(failure.error)} for failure in self.mux_failures
        ]


def list_sessions(fleet: Fleet, on: Sequence[str] = ("all",), **arguments: Any) -> Listing:
    return Listing(fleet.ask("list", on, **arguments))


def node_failed(result: Result) -> bool:
    """Whether the node as a whole gave no answer, rather than one of its sessions."""
    return "error" in result and "failures" not in result


def node_error(node: str, result: Result) -> NexusError:
    error = from_data(result)
    if isinstance(error, Unreachable):
        return error.about(f"{node} is unreachable")
    return error if isinstance(error, Invalid) else error.about(node)
