"""`nx nodes rm`."""

from collections.abc import Sequence

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError
from ansible_collections.nexus.fleet.plugins.plugin_utils import fleet_file
from ansible_collections.nexus.fleet.plugins.plugin_utils.host_patterns import LOCAL
from nx.fleet import Fleet
from nx.nodes import membership
from nx.nodes.add import members
from nx.ui import output


def remove(fleet: Fleet, names: Sequence[str]) -> None:
    """All of them, or none."""
    # Without other inventories no play is needed, so a node with broken variables can still be removed.
    alone = fleet.is_configured and not fleet.config.inventory
    own_file = str(fleet_file.default_path())
    sources = dict.fromkeys(fleet.config.nodes, own_file) if alone else members(fleet)
    for name in names:
        if fleet.is_configured and name == LOCAL:
            raise Invalid(f"{name} is this machine, which is always in the fleet.")
        if name not in sources:
            raise Invalid(f"'{name}' is not a node of the fleet. See `nx nodes ls`.")
        if not fleet.is_configured or sources[name] not in ("", own_file) or name not in fleet.config.nodes:
            source = sources[name] or ", ".join(fleet.inventory)
            raise NexusError(f"{name} comes from the inventory {source}, which nx does not edit. Remove it there.")
    for name in names:
        membership.leave(name)
        if name == fleet.config.default_node:
            output.note(f"{name} was the default_node. Now {LOCAL} is.")
