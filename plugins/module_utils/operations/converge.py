"""Making a node match a workspace or a snapshot: one round trip to read, and one to change."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..differences import Change
from ..errors import NexusError, Stalled
from ..login import DEFINE_LOGIN_ENVIRONMENT
from ..mux.tmux.building import Built, build
from ..mux.tmux.census import LiveSession, census
from ..mux.tmux.freezing import Frozen, freeze
from ..mux.tmux.server import Server
from ..node import Node, succeeded
from ..shell import Plan, token
from .survey import identify

Decide = Callable[[Mapping[str, str], Mapping[str, LiveSession]], Sequence[Change]]


@dataclass(frozen=True)
class Converged:
    place: str
    server_id: str
    done: list[Change] = field(default_factory=list)
    failed: dict[str, NexusError] = field(default_factory=dict)


def converge(node: Node, variables: Collection[str], decide: Decide, check: bool) -> Converged:
    """`decide` gets HOME and those of the `variables` that the node has, and its sessions."""
    server = Server.of(node.settings)
    plans: list[Plan[Any]] = [identify(node), _environment(variables, node.settings.remote), census(server)]
    place, environment, now = map(succeeded, node.attempt(plans))
    changes = decide(environment, now.sessions)
    built = Built(now.server, {})
    if work := [change for change in changes if change.outcome != "unchanged"]:
        built = node.run(build(server, work, now.server, environment.get("HOME", "/"), check))
    done = [
        Change(each.name) if each.name in built.taken else each for each in changes if each.name not in built.errors
    ]
    return Converged(place, _server_id(place, built.server), done, built.errors)


def describe(node: Node, scrollback: bool) -> tuple[str, str, Frozen]:
    """The node's place, its server's id and its sessions."""
    plans: list[Plan[Any]] = [identify(node), freeze(Server.of(node.settings), scrollback)]
    try:
        place, frozen = map(succeeded, node.attempt(plans))
    except Stalled as error:  # the node was reached
        raise NexusError(str(error)) from None
    return place, _server_id(place, frozen.server), frozen


def _server_id(place: str, server: str) -> str:
    return server and f"{place}-{server}"


def _environment(variables: Collection[str], remote: bool) -> Plan[dict[str, str]]:
    mark, names = token(), sorted({"HOME", *variables})
    login = remote and bool(set(names) - {"HOME", "PWD"})
    lines = [DEFINE_LOGIN_ENVIRONMENT, "nx_login_environment"] * login
    lines += [f"""[ -z "${{{name}+set}}" ] || printf '{mark}%s' "{name}=${name}\"""" for name in names]

    def parse(text: str) -> dict[str, str]:
        return {name: value for name, _, value in (each.partition("=") for each in text.split(mark)[1:])}

    return Plan("\n".join(["(", *lines, ")"]), lambda reply: parse(reply.text), seconds=10 * login)
