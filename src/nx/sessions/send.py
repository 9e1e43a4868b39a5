"""Typing into sessions."""

from collections.abc import Sequence
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.module_utils.follow.patterns import check_pattern
from ansible_collections.nexus.fleet.plugins.module_utils.model import Condition
from ansible_collections.nexus.fleet.plugins.module_utils.typed_input import check_input
from nx.address import Address
from nx.fleet import Fleet
from nx.resolve import Names, resolve_to_change
from nx.results import Results, play_on
from nx.sessions.wait import act_and_wait


def send(
    fleet: Fleet,
    names: Names,
    text: str = "",
    keys: Sequence[str] = (),
    enter: bool = True,
    wait_for: str | None = None,
    timeout: float | None = None,
    **arguments: Any,
) -> Results:
    """With `wait_for`, it returns when a line matches that is no echo of the text."""
    check_input(text, keys, enter)
    if wait_for is not None:
        check_pattern(wait_for)
    elif timeout:
        raise Invalid("--timeout goes with --wait-for.")
    resolved = resolve_to_change(fleet, names, "Send to", always_list=bool(wait_for), with_endpoint=bool(wait_for))

    def type_into(addresses: Sequence[Address]) -> Results:
        return play_on(fleet, "send", addresses, resolved.errors, text=text, keys=list(keys), enter=enter, **arguments)

    if not wait_for:
        return type_into(resolved.addresses)
    return act_and_wait(fleet, resolved, Condition(wait_for, timeout=timeout or 0, typed=text), type_into)
