"""Asking about all of a node's sessions at once."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..model import Match, Session
from ..mux.registry import multiplexer
from ..node import Node, succeeded
from ..shell import Plan

# On Linux this starts no process.
_IDENTIFY = """{ read -r nx_boot </proc/sys/kernel/random/boot_id && read -r nx_host </proc/sys/kernel/hostname; } \
2>/dev/null || nx_host=$(uname -n)
printf '%s\\n' "$nx_boot" "$nx_host" "$HOME" "${TMUX_TMPDIR:-/tmp}" """


@dataclass(frozen=True)
class Survey:
    sessions: list[Session]
    place: str  # equal for two inventory names that lead to the same sessions


def identify(node: Node) -> Plan[str]:
    return Plan(_IDENTIFY, lambda reply: hashlib.sha256((reply.text + node.settings.socket).encode()).hexdigest()[:16])


def survey(node: Node, also: Sequence[str] = ()) -> Survey:
    """Of the configured multiplexers, and `also` of others."""
    muxes = [multiplexer(node.settings, name) for name in dict.fromkeys([*node.settings.muxes, *also])]
    plans: list[Plan[Any]] = [identify(node), *(mux.list_sessions() for mux in muxes)]
    place, *lists = map(succeeded, node.attempt(plans))
    return Survey([session for sessions in lists for session in sessions], place)


def search(node: Node, pattern: str, ignore_case: bool) -> tuple[str, dict[str, list[Match]]]:
    """The node's place, and the matches in each configured multiplexer."""
    muxes = [multiplexer(node.settings, name) for name in node.settings.muxes]
    plans: list[Plan[Any]] = [identify(node), *(mux.search(pattern, ignore_case) for mux in muxes)]
    place, *found = map(succeeded, node.attempt(plans))
    return place, {mux.name: matches for mux, matches in zip(muxes, found)}
