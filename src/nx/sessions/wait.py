"""Waiting for sessions: for their exit, a line, silence, or their agents' states."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.module_utils.follow.news import LONGEST_SCRIPT
from ansible_collections.nexus.fleet.plugins.module_utils.follow.patterns import check_pattern
from ansible_collections.nexus.fleet.plugins.module_utils.follow.waiting import Verdict, Waiting
from ansible_collections.nexus.fleet.plugins.module_utils.model import PATIENCE_SECONDS, Condition, Waited
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import multiplexer
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from nx.address import Address
from nx.fleet import Fleet
from nx.live.link import Link, links
from nx.live.threads import Tell, as_they_end
from nx.resolve import Names, Resolved, resolve
from nx.results import Results, Waits
from nx.sessions.agents.states import await_states, in_state
from nx.ui import output

Action = Callable[[Sequence[Address]], Results]


def wait(
    fleet: Fleet,
    names: Names,
    for_exit: bool = False,
    pattern: str | None = None,
    quiet: float | None = None,
    states: Sequence[str] | None = None,
    timeout: float | None = None,
    first_only: bool = False,
) -> Waits:
    if for_exit + sum(each is not None for each in (pattern, quiet, states)) > 1:
        raise Invalid("Wait for one thing: the exit, a line, silence or a state.")
    condition = Condition("" if pattern is None else check_pattern(pattern), quiet or 0, timeout or 0)
    goal = None if states is None else in_state(states)
    resolved = resolve(fleet, names, always_list=True, with_records=not goal, with_endpoint=True)
    if resolved.errors and not (first_only and resolved.addresses):
        return Waits(errors=resolved.errors)
    with links(fleet, resolved.listing.answers) as made:
        if goal:
            ends = await_states(made, resolved.addresses, goal, timeout, first_only)
            return Waits.collect(ends.items(), resolved.errors, first_only)
        return Waits.collect(_verdicts(made, resolved.addresses, condition), resolved.errors, first_only)


def act_and_wait(fleet: Fleet, resolved: Resolved, condition: Condition, action: Action) -> Waits:
    """The action is taken once no output can be missed."""
    with links(fleet, resolved.listing.answers) as made:
        return Waits.collect(_verdicts(made, resolved.addresses, condition, action), resolved.errors)


def _verdicts(
    made: Mapping[str, Link], addresses: Sequence[Address], condition: Condition, action: Action | None = None
) -> Iterator[tuple[Address, Verdict]]:
    """The time limit is kept here, so that it also holds while a node is away."""

    def serve(group: list[Address], tell: Tell[Waited]) -> None:
        link, by_name = made[group[0].node], {address.name: address for address in group}
        source = multiplexer(link.endpoint().settings, group[0].mux).source("wait for a session")
        waiting, begun = Waiting(source, list(by_name), condition), False

        def work(node: Node) -> None:
            nonlocal begun
            if not begun:
                waiting.begin(node)
                begun = True
                failed = action([by_name[name] for name in waiting.pending]).failed if action else {}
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
