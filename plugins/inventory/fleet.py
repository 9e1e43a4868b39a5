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

from ansible.errors import AnsibleParserError
from ansible.inventory.manager import InventoryManager
from ansible.plugins.inventory import BaseInventoryPlugin
from ansible.vars.plugins import get_vars_from_inventory_sources

from ..module_utils.errors import Invalid
from ..plugin_utils import fleet_file
from ..plugin_utils.fleet_file import IMPLICIT_GROUP, LOCAL, FleetFile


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
        except Invalid as error:
            raise AnsibleParserError(str(error)) from None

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
        manager = InventoryManager(self.loader, parse=False)
        manager._inventory = self.inventory
        for source in sources:
            if not manager.parse_source(source, cache=True):
                raise Invalid(f"Ansible cannot read the inventory {source}.")
        # Ansible looks for group_vars and host_vars only beside the sources that it was given itself.
        for entity in [*self.inventory.groups.values(), *self.inventory.hosts.values()]:
            for name, value in get_vars_from_inventory_sources(self.loader, sources, [entity], "task").items():
                entity.set_variable(name, value)

    def _add_nodes(self, fleet: FleetFile) -> None:
        inventory = self.inventory
        implicit = bool(fleet.nodes or inventory.hosts) and LOCAL not in (*fleet.nodes, *inventory.hosts)
        for name in (LOCAL, *fleet.nodes):
            inventory.add_host(name)
        inventory.set_variable(LOCAL, "ansible_connection", "local")
        fleet_file.check_references(fleet, inventory.hosts)
        for group, members in {**fleet.groups, IMPLICIT_GROUP: [LOCAL] * implicit}.items():
            if group in inventory.hosts:
                raise Invalid(f"'{group}' is the name of both a group and a node.")
            group = inventory.add_group(group)
            for name in members:
                inventory.add_host(name, group)
        for entity, variables in {"all": fleet.variables, **fleet.hosts}.items():
            for name, value in variables.items():
                inventory.set_variable(entity, name, value)
