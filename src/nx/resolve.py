"""From what the user typed to exact sessions."""

import difflib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import (
    Ambiguous,
    Invalid,
    NexusError,
    NotFound,
    Unreachable,
)
from ansible_collections.nexus.fleet.plugins.module_utils.model import QUEUED, Session, count
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import DEFAULT
from ansible_collections.nexus.fleet.plugins.plugin_utils.host_patterns import LOCAL
from nx.address import Address, is_glob
from nx.fleet import Fleet
from nx.listing import Listing, MuxFailure, list_sessions, node_error
from nx.ui import output, picker


@dataclass(frozen=True)
class Names:
    """Sessions, as the caller has named them."""

    words: Sequence[str]
    on: str | None = None
    yes: bool = False  # what a pattern matches needs no confirmation
    only_one: bool = False  # a pattern is refused


@dataclass
class Resolved:
    addresses: list[Address] = field(default_factory=list)
    errors: list[NexusError] = field(default_factory=list)
    globbed: bool = False
    listing: Listing = field(default_factory=lambda: Listing({}))

    def one(self) -> Address:
        if self.errors:
            raise self.errors[0]
        if len(self.addresses) > 1:
            raise _ambiguous(self.addresses)
        return self.addresses[0]


def resolve(
    fleet: Fleet,
    names: Names,
    *,
    changing: bool = False,
    always_list: bool = False,
    with_records: bool = False,
    **ask: Any,
) -> Resolved:
    """Exact addresses cost no play, unless `always_list`: the operation itself finds out whether they exist.

    `with_records` is for a command that also works on a job which has no pane any more.
    """
    wanted, on = [Address.parse(word) for word in names.words], names.on
    if not always_list and all(address.is_exact for address in wanted) and not on:
        return Resolved(wanted)
    listing = list_for(fleet, wanted, on, changing, ask)
    resolved = Resolved(listing=listing)
    for address in wanted:
        exact, by_glob = _matches(listing, address, with_records)
        if changing and not (exact or address.node or on):
            by_glob = without_unnamed_local(by_glob, listing)
        found = listing.distinct(exact or by_glob)
        unknown = [node for node in listing.unknown if _on_node(address, node)]
        mux_failures = _failed_muxes(listing, address, listing.unknown_muxes)
        if address.node in listing.silent:
            resolved.errors.append(node_error(address.node, listing.answers[address.node]))
        elif address.is_exact and (own := _failed_muxes(listing, address, listing.mux_failures)):
            resolved.errors.append(own[0].error.about(own[0].source))
        elif not found:
            resolved.errors.append(not_found(address, listing))
        elif is_glob(address.node) or not exact:
            resolved.globbed = True
            resolved.addresses += found
            resolved.errors += [node_error(node, listing.answers[node]) for node in unknown]
            resolved.errors += [failure.error.about(failure.source) for failure in mux_failures]
        else:
            resolved.addresses.append(_choose(fleet, found, listing, bool(unknown or mux_failures), changing))
    resolved.addresses = listing.distinct(resolved.addresses)
    return resolved


def resolve_to_change(fleet: Fleet, names: Names, verb: str, **how: Any) -> Resolved:
    """What a glob matched is shown and confirmed first."""
    resolved = resolve(fleet, names, changing=True, **how)
    if resolved.globbed and names.only_one:
        raise Invalid(f"Name one session, not a pattern. It matches: {', '.join(map(str, resolved.addresses))}")
    if resolved.globbed and not names.yes:
        output.note(f"Matches: {', '.join(map(str, resolved.addresses))}")
        sessions = count(len(resolved.addresses), "session")
        if not fleet.terminal.interactive:
            raise Ambiguous(f"The pattern matches {sessions}. Add --yes to {verb.lower()} them.")
        if not fleet.terminal.confirm(f"{verb} {sessions}?"):
            raise NexusError("Cancelled.")
    return resolved


def resolve_every(fleet: Fleet, on: str | None, wanted: Callable[[Session], bool]) -> Resolved:
    """For a change that names no session."""
    listing = list_sessions(fleet, fleet.nodes_to_change(on) if on else ["all"])
    listing.warn_of_unknown()
    addresses = [each.address for each in listing.entries if wanted(each.session)]
    return Resolved(listing.distinct(addresses if on else without_unnamed_local(addresses, listing)), listing=listing)


def without_unnamed_local(addresses: Sequence[Address], listing: Listing) -> list[Address]:
    """For a glob or a `gc` that names no node, which is as if it named `all`."""
    spared = [address for address in addresses if listing.answers[address.node].get("unnamed")]
    if spared:
        output.note(f"Left {count(len(spared), 'session')} on this machine alone. To reach it: --on {LOCAL}")
    return [address for address in addresses if address not in spared]


def not_found(address: Address, listing: Listing) -> NexusError:
    for entry in listing.entries:
        if entry.session.is_only_a_record and address.name == entry.session.name and _on_node(address, entry.node):
            if entry.session.status == QUEUED:
                return NotFound(f"{entry.address} is queued, and has no session yet. `nx logs -f` waits for it.")
            advice = "`nx logs` reads it, and `nx restart` runs it again"
            return NotFound(f"{entry.address} {entry.label} has no session, since its tmux server has gone. {advice}.")
    names: dict[str, list[str]] = {}
    for entry in listing.entries:
        names.setdefault(entry.session.name, []).append(str(entry.address))
    longer = [name for name in names if name.lower().startswith(address.name.lower())]
    close = dict.fromkeys([*longer, *difflib.get_close_matches(address.name, names)])
    near = [each for name in close for each in names[name] if each != str(address)][:5]
    message = f"Session not found: {address}." + (f" Did you mean {', '.join(near)}?" if near else "")
    unknown = [f"{node} ({why})" for node, why in listing.unknown.items() if _on_node(address, node)]
    unknown += [
        f"{failure.source} ({failure.error})" for failure in _failed_muxes(listing, address, listing.unknown_muxes)
    ]
    if address.mux and address.is_pattern:
        message += " A pattern reaches only the multiplexers that a node is configured to serve."
    if unknown:
        return Unreachable(f"{message} It may be on an unreachable node: {', '.join(unknown)}.")
    return NotFound(message)


def list_for(fleet: Fleet, wanted: list[Address], on: str | None, changing: bool, ask: dict[str, Any]) -> Listing:
    nodes = list(dict.fromkeys(address.node for address in wanted))
    if on and any(nodes):
        raise Invalid("Name the node either with --on or as NODE/NAME, not both.")
    # Only an address that spells out a multiplexer reaches beyond the configured ones.
    ask = {**ask, "also": sorted({address.mux for address in wanted if address.mux}) or None}
    if all(node and not is_glob(node) for node in nodes):
        return Listing(fleet.ask_named("list", nodes, **ask))
    nodes = [re.sub(r"\[.+?\]", "?", node) for node in nodes]  # to Ansible, brackets are a subscript
    if not on and "" in nodes:
        return list_sessions(fleet, ["all", *filter(None, nodes)], **ask)
    pattern = on or ",".join(nodes)
    return list_sessions(fleet, fleet.nodes_to_change(pattern) if changing else [pattern], **ask)


def _matches(listing: Listing, address: Address, with_records: bool) -> tuple[list[Address], list[Address]]:
    """The sessions of exactly that name, and those that it matches as a glob."""
    name, colon, pane = address.name.partition(":")
    exact, by_glob = [], []
    for node, result in listing.answers.items():
        for session in result.get("sessions", ()) if _on_node(address, node) else ():
            if session["windows"] == 0 and not with_records:
                continue
            found = Address(node, session["name"], session["mux"])
            served = _serves(listing, address, node, found.mux)
            named = found.mux == (address.mux or DEFAULT) if address.node == node else served
            if named and found.name in (address.name, name):
                exact.append(replace(found, name=address.name))
            elif served and is_glob(name) and fnmatchcase(found.name, name):
                by_glob.append(replace(found, name=found.name + colon + pane))
    return exact, by_glob


def _serves(listing: Listing, address: Address, node: str, mux: str) -> bool:
    """Whether a bare name or a pattern may reach this multiplexer."""
    return address.mux in ("", mux) and mux in listing.answers[node].get("muxes", ())


def _failed_muxes(listing: Listing, address: Address, among: Sequence[MuxFailure]) -> list[MuxFailure]:
    """Those that the address could lead into."""
    return [
        failure
        for failure in among
        if _on_node(address, failure.node)
        and (failure.mux == address.mux if address.is_exact else _serves(listing, address, failure.node, failure.mux))
    ]


def _on_node(address: Address, node: str) -> bool:
    return address.node in ("", node) or fnmatchcase(node, address.node)


def _choose(fleet: Fleet, found: list[Address], listing: Listing, incomplete: bool, changing: bool) -> Address:
    if incomplete:
        listing.warn_of_unknown()
    if len(found) > 1:
        if not fleet.terminal.interactive:
            raise _ambiguous(found)
        return picker.pick(fleet, found, listing)
    if incomplete and changing:
        if not fleet.terminal.interactive:
            raise Ambiguous(f"An unreachable node may have '{found[0].name}' too. Use the qualified name {found[0]}.")
        if not fleet.terminal.confirm(f"Use {output.printable(str(found[0]))}?"):
            raise NexusError("Cancelled.")
    return found[0]


def _ambiguous(found: Sequence[Address]) -> Ambiguous:
    return Ambiguous(f"Ambiguous session. Matches: {', '.join(map(str, found))}. Use fully qualified name.")
