"""Starting sessions, on one node or on many."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.model import Launch
from ansible_collections.nexus.fleet.plugins.module_utils.mux.tmux.text import usable_name
from ansible_collections.nexus.fleet.plugins.plugin_utils.fleet_file import LOCAL
from ansible_collections.nexus.fleet.plugins.plugin_utils.ranks import ranks
from nx import output
from nx.act import Acted, act
from nx.address import Address
from nx.fleet import Fleet
from nx.listing import node_error, survey


def launch_of(
    words: Sequence[str], directory: str | None, variables: Sequence[str], log: str | None, no_record: bool
) -> Launch:
    """One word is a shell line, and several are an argv."""
    return Launch(
        command=words[0] if len(words) == 1 else "",
        argv=tuple(words) if len(words) > 1 else (),
        directory=directory or "",
        environment=dict(map(_variable, variables)),
        log=log or "",
        no_record=no_record,
    )


def name_after_directory(directory: str | None) -> str:
    return usable_name(Path(os.path.normpath(Path(directory or ".").absolute())).name.strip("~")) or "main"


def start(fleet: Fleet, address: Address, on: str | None, launch: Launch, **variables: Any) -> Acted:
    if on and address.node:
        raise Invalid("Name the node either with --on or as NODE/NAME, not both.")
    nodes, errors, ranked = _broadcast(fleet, on) if on else ([address.node or fleet.config.default_node], [], {})
    addresses = [Address(node, address.name, address.mux) for node in nodes]
    given = {name: value for name, value in vars(launch).items() if value}
    if given.pop("no_record", False):
        given["record"] = False
    acted = act(fleet, "new", addresses, errors, node_environment=ranked, **{**given, **variables})
    acted.errors += [NexusError(f"Session '{each.name}' already exists on {each.node}.") for each in acted.skipped]
    acted.errors = [_with_home_hint(error, launch.directory) for error in acted.errors]
    for each, result in acted.done.items():
        if result["warning"]:
            output.note(f"Warning: {each}: {result['warning']}")
    return acted


def _broadcast(fleet: Fleet, pattern: str) -> tuple[list[str], list[NexusError], dict[str, dict[str, str]]]:
    """The nodes to start on, those that failed, and each one's rank. A node keeps its rank while another is down."""
    if fleet.is_configured and pattern in (LOCAL, *fleet.config.nodes):
        nodes, failed = [pattern], {}
    else:
        listing = survey(fleet, fleet.nodes_to_change(pattern))
        nodes = listing.distinct_nodes()
        failed = {node: node_error(node, listing.answers[node]) for node in listing.silent}
    return [node for node in nodes if node not in failed], list(failed.values()), ranks(nodes)


def _variable(given: str) -> tuple[str, str]:
    name, equals, value = given.partition("=")
    if not equals and name not in os.environ:
        raise Invalid(f"--env {name}: there is no such variable here. Give a value: --env {name}=VALUE.")
    return name, value if equals else os.environ[name]


def _with_home_hint(error: NexusError, directory: str) -> NexusError:
    remote = not str(error).startswith(f"{LOCAL}/")
    if not (remote and str(error).endswith("does not exist") and Path(directory).is_relative_to(Path.home())):
        return error
    inside = Path("~", Path(directory).relative_to(Path.home()))
    return NexusError(f"{error}. Your shell turns ~ into your home here; quote it to mean the node's: --dir '{inside}'")
