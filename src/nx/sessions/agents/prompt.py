"""Giving agents a prompt."""

from dataclasses import replace
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import State
from nx.fleet import Fleet
from nx.live.link import links
from nx.resolve import Names, resolve_to_change
from nx.results import Results, Waits, play_on
from nx.sessions.agents.states import await_states, turn_is_over


def prompt(
    fleet: Fleet,
    names: Names,
    wait: bool = False,
    timeout: float | None = None,
    with_answer: bool = False,
    **arguments: Any,
) -> Results:
    """With `wait`, it returns when the turn ends."""
    resolved = resolve_to_change(fleet, names, "Prompt")
    results = play_on(fleet, "prompt", resolved.addresses, resolved.errors, with_endpoint=wait, **arguments)
    return (
        _await_turn(fleet, results, timeout, arguments["text"] if with_answer else "")
        if wait and results.done
        else results
    )


def _await_turn(fleet: Fleet, prompted: Results, timeout: float | None, to_answer: str) -> Waits:
    """A turn that stops for a person, or with the agent's death, has not ended well."""
    panes = {
        replace(each, name=f"{each.name.partition(':')[0]}:{got['pane']}"): each for each, got in prompted.done.items()
    }
    with links(fleet, prompted.answers) as made:
        ends = await_states(made, list(panes), turn_is_over(), timeout, first_only=False)
    waits = Waits.collect(((panes[pane], end) for pane, end in ends.items()), prompted.errors)
    for address, end in waits.done.items():
        if end["state"] not in (State.IDLE, State.WORKING_BACKGROUND, State.USER_TYPING):
            what = "failed" if end["state"] == State.ERROR else f"not ended: the agent is {end['state']}"
            reason = f" ({end['reason']})" if end["reason"] else ""
            waits.errors.append(NexusError(f"{address}: The turn has {what}{reason}"))
    if to_answer and (ended := [pane for pane, address in panes.items() if address in waits.done]):
        read = play_on(fleet, "transcript", ended, last=True, prompt=to_answer).done
        for pane in ended:
            waits.done[panes[pane]]["answer"] = read[pane]["answer"] if pane in read else None
    return waits
