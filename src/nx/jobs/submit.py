"""Queueing jobs on the nodes that have the least work."""

from collections.abc import Sequence
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.module_utils.model import Launch
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import DEFAULT
from nx.address import Address
from nx.fleet import Answers, Fleet
from nx.listing import node_error, node_failed
from nx.results import Results
from nx.sessions.new import arguments_of
from nx.transfer.copies import in_copy, make_copy, new_copy
from nx.ui import output


def submit(
    fleet: Fleet, name: str, on: str | None, launch: Launch, push: str | None = None, check: bool = False, **more: Any
) -> Results:
    address = Address.parse(name)
    if on and address.node:
        raise Invalid("Name the node either with --on or as NODE/NAME, not both.")
    if address.mux not in ("", DEFAULT):
        raise Invalid("Only the nexus tmux server has a queue.")
    arguments = {**arguments_of(launch), **more, "name": address.name}
    if push:
        arguments |= in_copy(new_copy(push), launch.directory)

    def play(nodes: Sequence[str], check: bool) -> Answers:
        return fleet.ask("submit", nodes, check=check, patient=True, **arguments)

    nodes = fleet.nodes_to_change(on or address.node or fleet.config.default_node)
    answers = play(nodes, check or bool(push))
    if push and not check:
        chosen = [node for node, answer in answers.items() if answer.get("changed")]
        make_copy(fleet, push, arguments["copy"], chosen)
        answers = {node: answer for node, answer in answers.items() if node not in chosen} | play(chosen, check=False)
    results = Results(answers=answers)
    for node, answer in answers.items():
        if node_failed(answer):
            results.errors.append(node_error(node, answer))
        elif answer["warning"]:
            output.note(f"Warning: {node}: {answer['warning']}")
        for old in answer.get("replaced", ()):
            output.note(f"{'Would kill' if check else 'Killed'} the old {node}/{old}")
        for job in answer.get("sessions", ()):
            results.done[Address(node, job["name"], DEFAULT)] = {**job, "copy": arguments.get("copy")}
    return results
