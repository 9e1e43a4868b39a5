"""Asking about all of a node's sessions at once."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import NexusError, NotInstalled, Unsupported
from ..jobs.state import ServerState
from ..launcher import LOGIN_SECONDS
from ..model import Match, Search, Session
from ..mux.registry import DEFAULT, KNOWN, multiplexer, nexus_server
from ..node import Node, succeeded
from ..shell import Plan, Reply, call, ignore
from ..timeout import with_timeout

LOGIN_MINUTES = 60  # for which it is believed, although a file that it reads may have changed


@dataclass(frozen=True)
class NodeListing:
    sessions: list[Session]
    place: str  # equal for two inventory names that lead to the same sessions
    failed: dict[str, NexusError] = field(default_factory=dict)  # the multiplexers that gave no list


@dataclass(frozen=True)
class Searched:
    matches: dict[str, list[Match]]  # by multiplexer
    place: str
    failed: dict[str, NexusError]


def identify(node: Node) -> Plan[str]:
    def parse(reply: Reply) -> str:
        return hashlib.sha256((reply.text + node.settings.socket).encode()).hexdigest()[:16]

    return Plan("nx_print_place", parse)


def list_all(node: Node, also: Sequence[str] = ()) -> NodeListing:
    """Of the configured multiplexers, and `also` of others. It fails unless it is complete."""
    found = list_each(node, also)
    for error in found.failed.values():
        if not isinstance(error, NotInstalled):
            raise error
    return found


def list_each(
    node: Node, also: Sequence[str] = (), discover: bool = False, history: bool = False, activity: bool = False
) -> NodeListing:
    """Each multiplexer answers or fails by itself. With `discover`, all others that are installed are asked too."""
    wanted = [*node.settings.muxes, *also]
    names = dict.fromkeys([*wanted, *(KNOWN if discover else ())])
    muxes = [multiplexer(node.settings, name) for name in names]
    plans: dict[str, Plan[Any]] = {mux.name: mux.list_sessions(history) for mux in muxes}
    if activity and DEFAULT in plans:
        plans[DEFAULT] = nexus_server(node.settings).glance(history)
    if len(plans) > 1:
        plans = {name: with_timeout(plan, name) for name, plan in plans.items()}
    siblings = {f"{mux.name}@*": plan for mux in muxes if discover and (plan := mux.list_siblings(names))}
    # A login may take longer than each multiplexer is given.
    renewing = Plan(call("nx_renew_login", LOGIN_MINUTES), ignore, seconds=LOGIN_SECONDS)
    login = [renewing] if list(names) != [DEFAULT] else []
    everything: list[Plan[Any]] = [*login, identify(node), *plans.values(), *siblings.values()]
    place, *results = node.attempt(everything)[len(login) :]
    listings: dict[str, Any] = dict(zip(plans, results))
    if isinstance(listings.get(DEFAULT), ServerState):
        listings[DEFAULT] = nexus_server(node.settings).with_activity(node, listings[DEFAULT])
    for name, result in zip(siblings, results[len(plans) :]):
        listings.update(result if isinstance(result, dict) else {name: result})
    if all(isinstance(result, NexusError) for result in listings.values()):
        raise next((each for each in listings.values() if not isinstance(each, NotInstalled)), listings[wanted[0]])
    sessions = [session for result in listings.values() if isinstance(result, list) for session in result]
    failed = {
        name: error
        for name, error in listings.items()
        if isinstance(error, NexusError) and (name in wanted or not isinstance(error, NotInstalled))
    }
    return NodeListing(sessions, succeeded(place), failed)


def grep(node: Node, search: Search) -> Searched:
    """Of each configured multiplexer that can search. One of them must."""
    plans: dict[str, Plan[Any]] = {}
    refusals: dict[str, NexusError] = {}
    for name in node.settings.muxes:
        try:
            plans[name] = multiplexer(node.settings, name).search(search)
        except Unsupported as refusal:
            refusals[name] = refusal
    if not plans:
        raise refusals[node.settings.muxes[0]]
    everything: list[Plan[Any]] = [identify(node), *plans.values()]
    place, *found = map(succeeded, node.attempt(everything))
    return Searched(dict(zip(plans, found)), place, refusals)
