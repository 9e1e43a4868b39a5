"""Give an editable install the `ansible_collections/nexus/fleet` prefix, which a .pth file cannot add."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class EditableCollection(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            return
        collection = Path(self.root, ".editable/ansible_collections/nexus/fleet")
        collection.mkdir(parents=True, exist_ok=True)
        for name in ("galaxy.yml", "meta", "playbooks", "plugins", "roles"):
            link = collection / name
            link.unlink(missing_ok=True)
            link.symlink_to(f"../../../../{name}")
