"""What `wait`, `send --wait-for` and `prompt --wait` do."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError, from_kind
from ansible_collections.nexus.fleet.plugins.module_utils.jobs.news import LONGEST_SCRIPT
from ansible_collections.nexus.fleet.plugins.module_utils.jobs.waiting import Verdict, Waiting
from ansible_collections.nexus.fleet.plugins.module_utils.model import PATIENCE_SECONDS, Condition, Waited
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import multiplexer
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from ansible_collections.nexus.fleet.plugins.plugin_utils.agent_states import AgentState
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import State
from nx import output
from nx.act import Acted, act
from nx.address import Address
from nx.agents import await_states, in_state, turn_is_over
from nx.fleet import Fleet
from nx.live.link import Link, links
from nx.live.threads import Tell, as_they_end
from nx.resolve import Resolved


@dataclass
class Waits(Acted):
    """`done` holds each session's `Waited`, as a result."""

    @classmethod
    def collect(
        cls,
        results: Iterable[tuple[Address, Waited | AgentState | NexusError]],
        errors: Sequence[NexusError],
        first_only: bool,
    ) -> "Waits":
        waits = cls(errors=list(errors))
        for address, result in results:
            if isinstance(result, NexusError):
                waits.errors.append(from_kind(result.kind, f"{address}: {result}"))
            else:
                waits.done[address] = {"event": "state", **vars(result), "name": address.name, "mux": address.mux}
                if first_only:
                    return cls(waits.done)
        return waits

    def conclude(self, as_json: bool) -> int:
        """nx's own failure comes first; otherwise the status is the worst of the commands'."""
        if as_json:
            output.emit_json(self.as_json())
        else:
            for address, result in self.done.items():
                output.say(_sentence(address, result, named=len(self.done) + len(self.errors) > 1))
        worst = max((result.get("exit_code") or 0 for result in self.done.values()), default=0)
        return output.fail_each(self.errors) or worst


def _sentence(address: Address, result: dict[str, Any], named: bool) -> str:
    if result["event"] == "matched":
        return f"{f'{address}:' * named}{result['line']}".expandtabs()
    if result["event"] == "state":
        return f"{address} is {result['state']}" + (f": {result['question']}" if result["question"] else "")
    return (
        f"{address} exited {result['exit_code']}" if result["event"] == "exited" else f"{address} is {result['event']}"
    )


def wait(fleet: Fleet, resolved: Resolved, condition: Condition, first_only: bool) -> Waits:
    if resolved.errors and not first_only:
        return Waits(errors=resolved.errors)
    with links(fleet, resolved.listing.answers) as made:
        return Waits.collect(_verdicts(made, resolved.addresses, condition), resolved.errors, first_only)


def for_states(
    fleet: Fleet, resolved: Resolved, states: Sequence[str], timeout: float | None, first_only: bool
) -> Waits:
    wanted = {state.strip().lower() for state in states}
    if unknown := wanted - set(State):
        raise Invalid(f"'{min(unknown)}' is not a state. The states are {', '.join(State)}.")
    if resolved.errors and not (first_only and resolved.addresses):
        return Waits(errors=resolved.errors)
    with links(fleet, resolved.listing.answers) as made:
        ends = await_states(made, resolved.addresses, in_state(wanted), timeout, first_only)
    return Waits.collect(ends.items(), resolved.errors, first_only)


def for_turn(fleet: Fleet, prompted: Acted, timeout: float | None) -> Waits:
    """A turn that stops for a person, or with the agent's death, has not ended well."""
    panes = {
        replace(each, name=f"{each.name.partition(':')[0]}:{got['pane']}"): each for each, got in prompted.done.items()
    }
    with links(fleet, prompted.answers) as made:
        ends = await_states(made, list(panes), turn_is_over(), timeout, first_only=False)
    waits = Waits.collect(((panes[pane], end) for pane, end in ends.items()), prompted.errors, first_only=False)
    for address, result in waits.done.items():
        if result["state"] not in (State.IDLE, State.WORKING_BACKGROUND, State.USER_TYPING):
            waits.errors.append(NexusError(f"{address}: The turn has not ended: the agent is {result['state']}"))
    return waits


def send_and_wait(fleet: Fleet, resolved: Resolved, condition: Condition, **what: Any) -> Waits:
    def send(addresses: list[Address]) -> dict[Address, NexusError]:
        sent = act(fleet, "send", addresses, **what)
        causes = {str(error).partition(": ")[0]: error for error in sent.errors}
        failed = {each: causes.get(str(each), sent.errors[0]) for each in addresses if each not in sent.done}
        return {each: from_kind(error.kind, str(error).removeprefix(f"{each}: ")) for each, error in failed.items()}

    with links(fleet, resolved.listing.answers) as made:
        return Waits.collect(_verdicts(made, resolved.addresses, condition, send), resolved.errors, first_only=False)


def _verdicts(
    made: Mapping[str, Link],
    addresses: Sequence[Address],
    condition: Condition,
    once_watching: Callable[[list[Address]], dict[Address, NexusError]] | None = None,
) -> Iterator[tuple[Address, Verdict]]:
    """The time limit is kept here, so that it also holds while a node is away."""

    def serve(group: list[Address], tell: Tell[Waited]) -> None:
        link, by_name = made[group[0].node], {address.name: address for address in group}
        source = multiplexer(link.route().settings, group[0].mux).source("wait for a session")
        waiting, begun = Waiting(source, list(by_name), condition), False

        def work(node: Node) -> None:
            nonlocal begun
            if not begun:
                waiting.begin(node)
                begun = True
                failed = once_watching([by_name[name] for name in waiting.pending]) if once_watching else {}
                for address, error in failed.items():
                    waiting.decide(address.name, error)
            while not waiting.is_over:
                verdicts = waiting.step(node, LONGEST_SCRIPT)
                while waiting.gaps:
                    name, why = waiting.gaps.pop(0)
                    output.note(f"Warning: {by_name[name]}: {why}")
                for name, verdict in verdicts.items():
                    tell(by_name[name], verdict)

        link.persist(work, lambda error: output.note(f"{link.name}: {error}; reconnecting"), PATIENCE_SECONDS)

    return as_they_end(serve, addresses, condition.timeout or None)
