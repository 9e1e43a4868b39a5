"""Running jobs that wait or have ended on another node."""

from collections.abc import Sequence
from typing import Any

from nx.address import Address
from nx.fleet import Fleet
from nx.resolve import Names, resolve_to_change
from nx.results import Results, play_on
from nx.transfer.copies import carry_copy


def move(fleet: Fleet, names: Names, to: str, directory: str | None) -> Results:
    """A job that has a pushed copy takes that along, since it may hold what the job has done so far."""
    resolved = resolve_to_change(fleet, names, "Move", with_records=True)
    addresses = resolved.addresses
    if resolved.globbed:
        addresses = [each for each in addresses if each.node != to]

    def play(some: Sequence[Address], **more: Any) -> Results:
        return play_on(fleet, "move", some, also_on=[to], to=to, directory=directory, **more)

    results = play(addresses, check=True)
    copies: dict[str, dict[str, str]] = {}
    for node, answer in results.answers.items():
        for copy in {each["copy"] for each in answer.get("failures", ())} - {""}:
            copies.setdefault(node, {})[copy] = carry_copy(fleet, node, copy, to)
    results = play(addresses, copies=copies)
    results.errors[:0] = resolved.errors
    return results
