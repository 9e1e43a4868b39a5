"""Starting sessions, on one node or on many."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError, NoSuchDirectory
from ansible_collections.nexus.fleet.plugins.module_utils.model import QUEUED, Launch
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import NexusServer
from ansible_collections.nexus.fleet.plugins.plugin_utils.host_patterns import LOCAL
from ansible_collections.nexus.fleet.plugins.plugin_utils.ranks import ranks
from nx.address import Address
from nx.fleet import Fleet
from nx.listing import Listing, list_sessions, node_error
from nx.results import Results, play_on
from nx.ui import output


def launch_of(
    words: Sequence[str], directory: str | None, variables: Sequence[str], log: str | None, no_record: bool
) -> Launch:
    """One word is a shell line, and several are an argv."""
    return Launch(
        command=words[0] if len(words) == 1 else "",
        argv=tuple(words) if len(words) > 1 else (),
        directory=directory or "",
        environment=environment_of(variables),
        log=log or "",
        no_record=no_record,
    )


def environment_of(variables: Sequence[str]) -> dict[str, str]:
    return dict(map(_variable, variables))


def arguments_of(launch: Launch) -> dict[str, Any]:
    """For a module."""
    given = {name: value for name, value in vars(launch).items() if value}
    if given.pop("no_record", False):
        given["record"] = False
    return given


def _name_after_directory(directory: str) -> str:
    return NexusServer.usable_name(Path(os.path.normpath(Path(directory or ".").absolute())).name.strip("~")) or "main"


def new(
    fleet: Fleet,
    address: Address,
    on: str | None,
    launch: Launch,
    push: str | None = None,
    **arguments: Any,
) -> Results:
    """An address without a name gets that of the directory."""
    address = replace(address, name=address.name or _name_after_directory(push or launch.directory))
    if on and address.node:
        raise Invalid("Name the node either with --on or as NODE/NAME, not both.")
    nodes, errors, ranked = _broadcast(fleet, on) if on else ([address.node or fleet.config.default_node], [], {})
    addresses = [Address(node, address.name, address.mux) for node in nodes]
    given = {"node_environment": ranked, **arguments_of(launch), **arguments}
    if push:
        given |= _pushed(fleet, push, addresses, launch, bool(arguments.get("recreate")))
    results = play_on(fleet, "new", addresses, errors, **given)
    results.errors += [NexusError(f"Session '{each.name}' already exists on {each.node}.") for each in results.skipped]
    if any(node != LOCAL for node in nodes):
        results.errors = [_with_home_hint(error, launch.directory) for error in results.errors]
    for each, result in results.done.items():
        if result["warning"]:
            output.note(f"Warning: {each}: {result['warning']}")
    return results


def _pushed(fleet: Fleet, source: str, addresses: Sequence[Address], launch: Launch, replacing: bool) -> dict[str, str]:
    """No copy is made for a name that is taken."""
    from nx.transfer.copies import in_copy, make_copy, new_copy

    copy = new_copy(source)
    where, nodes = in_copy(copy, launch.directory), [each.node for each in addresses]
    for entry in Listing(fleet.ask_named("list", nodes)).entries if nodes and not replacing else ():
        if entry.session.name == addresses[0].name and (entry.session.windows or entry.session.status == QUEUED):
            raise NexusError(f"Session '{entry.session.name}' already exists on {entry.node}.")
    make_copy(fleet, source, copy, nodes)
    return where


def _broadcast(fleet: Fleet, pattern: str) -> tuple[list[str], list[NexusError], dict[str, dict[str, str]]]:
    """The nodes to start on, those that failed, and each one's rank. A node keeps its rank while another is down."""
    if fleet.is_configured and pattern in (LOCAL, *fleet.config.nodes):
        nodes, failed = [pattern], {}
    else:
        listing = list_sessions(fleet, fleet.nodes_to_change(pattern))
        nodes = listing.distinct_nodes()
        failed = {node: node_error(node, listing.answers[node]) for node in listing.silent}
    return [node for node in nodes if node not in failed], list(failed.values()), ranks(nodes)


def _variable(given: str) -> tuple[str, str]:
    name, equals, value = given.partition("=")
    if not equals and name not in os.environ:
        raise Invalid(f"--env {name}: there is no such variable here. Give a value: --env {name}=VALUE.")
    return name, value if equals else os.environ[name]


def _with_home_hint(error: NexusError, directory: str) -> NexusError:
    if not (isinstance(error, NoSuchDirectory) and Path(directory).is_relative_to(Path.home())):
        return error
    inside = Path("~", Path(directory).relative_to(Path.home()))
    return NexusError(f"{error}. Your shell turns ~ into your home here; quote it to mean the node's: --dir '{inside}'")
