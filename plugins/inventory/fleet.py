# Copyright (c) The Nexus maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: fleet
short_description: The fleet that nx uses, from fleet.toml
version_added: 0.1.0
author: The Nexus maintainers
description:
  - Gives a playbook the nodes, groups, host variables and further inventories that C(fleet.toml) names.
  - The host V(local) is always there. Unless the file names it, it is in the group V(nexus_implicit).
  - "The source is a YAML file that holds C(plugin: nexus.fleet.fleet), or, where this plugin is enabled,
    C(fleet.toml) itself."
options:
  plugin:
    description: Marks the YAML file as a source for this plugin.
    type: str
    choices: [nexus.fleet.fleet]
  path:
    description:
      - The TOML file, relative to the YAML file.
      - By default C(nexus/fleet.toml) under E(XDG_CONFIG_HOME) or C(~/.config).
    type: str
"""

EXAMPLES = r"""
# fleet.yml, for `ansible-playbook -i fleet.yml nexus.fleet.list`
plugin: nexus.fleet.fleet
"""

from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible.inventory.helpers import sort_groups
from ansible.plugins.inventory import BaseInventoryPlugin
from ansible.vars.plugins import get_vars_from_inventory_sources

from ..module_utils.errors import Invalid
from ..plugin_utils import fleet_file
from ..plugin_utils.fleet_file import FleetFile
from ..plugin_utils.host_patterns import IMPLICIT_GROUP, LOCAL
from ..plugin_utils.transport.ansible_internals import manager_of

BAD_INVENTORY = 5  # ansible-playbook's status for bad options


class InventoryModule(BaseInventoryPlugin):
    NAME = "nexus.fleet.fleet"

    def verify_file(self, path: str) -> bool:
        source = Path(path)
        if source.suffix in (".yml", ".yaml"):
            return bool(super().verify_file(path)) and self.NAME.encode() in source.read_bytes()
        # The user's own file need not exist: `local` is then the fleet.
        return (source.name == "fleet.toml" and source.is_file()) or source == fleet_file.default_path()

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache)
        try:
            fleet = fleet_file.load(self._toml_path(Path(path)))
            self._add_inventories(fleet.inventory)
            self._add_nodes(fleet)
        except (Invalid, AnsibleError) as error:
            # After any ordinary error Ansible would try its other plugins, and go on with the half that was read.
            self.display.error(str(error), wrap_text=False)
            raise SystemExit(BAD_INVENTORY) from None

    def _toml_path(self, source: Path) -> Path:
        if source.suffix == ".toml":
            return source
        self._read_config_data(str(source))
        if not self.get_option("path"):
            return fleet_file.default_path()
        path = source.parent / Path(self.get_option("path")).expanduser()
        if not path.exists():
            raise Invalid(f"{path} does not exist.")
        return path

    def _add_inventories(self, sources: list[str]) -> None:
        if not sources:
            return
        manager = manager_of(self.inventory, self.loader)
        for source in sources:
            if not manager.parse_source(source, cache=True):
                raise Invalid(f"Ansible cannot read the inventory {source}.")
        self.inventory.reconcile_inventory()
        self._add_variable_files(sources)

    def _add_variable_files(self, sources: list[str]) -> None:
        """Ansible looks for group_vars and host_vars only beside the sources that it was given itself."""

        def files_of(entity: Any) -> dict[str, Any]:
            return dict(get_vars_from_inventory_sources(self.loader, sources, [entity], "task"))

        of_groups = {group: found for group in self.inventory.groups.values() if (found := files_of(group))}
        for host in self.inventory.hosts.values():
            # Any group's file beats what the inventory says of a group, and loses to what it says of the host.
            groups = sort_groups(host.get_groups()) if of_groups else []
            shared = {name: value for group in groups for name, value in of_groups.get(group, {}).items()}
            beaten = {name: shared[name] for group in groups for name in group.vars if name in shared}
            for name, value in {**beaten, **host.vars, **files_of(host)}.items():
                host.set_variable(name, value)
        for group, found in of_groups.items():
            for name, value in found.items():
                group.set_variable(name, value)

    def _add_nodes(self, fleet: FleetFile) -> None:
        inventory = self.inventory
        implicit = bool(fleet.nodes or inventory.hosts) and LOCAL not in (*fleet.nodes, *inventory.hosts)
        for name in (LOCAL, *fleet.nodes):
            inventory.add_host(name)
        inventory.set_variable(LOCAL, "ansible_connection", "local")
        fleet_file.check_references(fleet, inventory.hosts)
        for group, members in {**fleet.groups, IMPLICIT_GROUP: [LOCAL] if implicit else []}.items():
            if group in inventory.hosts:
                raise Invalid(f"'{group}' is the name of both a group and a node.")
            group = inventory.add_group(group)
            for name in members:
                inventory.add_host(name, group)
        settings = {**fleet.variables, **inventory.groups["all"].vars}
        for entity, variables in {"all": settings, **fleet.hosts}.items():
            for name, value in variables.items():
                inventory.set_variable(entity, name, value)
