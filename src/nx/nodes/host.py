"""A host as the user names it to `nx nodes add`."""

import re
from dataclasses import dataclass

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.plugin_utils.fleet_file import HOST_KEYS, check_node_name
from ansible_collections.nexus.fleet.plugins.plugin_utils.host_patterns import LOCAL

_SPELLING = re.compile(
    r"(?:ssh://)?(?:(?P<user>.*)@)?(?:\[(?P<v6>.+)\]|(?P<host>[^:]*|.*:.*:.*))(?::(?P<port>\d{1,5}))?"
)


@dataclass(frozen=True)
class NewHost:
    name: str
    host: str = ""  # empty: the name is what ssh knows
    user: str = ""
    port: int = 0

    @classmethod
    def parse(cls, text: str, port: int | None = None, name: str | None = None) -> "NewHost":
        found = _SPELLING.fullmatch(text.strip())
        if not found:
            raise Invalid(f"'{text}' is not a host. Write HOST or USER@HOST.")
        address, user = found["v6"] or found["host"], found["user"]
        if name is None or not re.fullmatch(r"::[\w.:%]+", address):  # such an address cannot be a name as well
            check_node_name(address)
        if user is not None and not re.fullmatch(r"\w[\w.@+-]*\$?", user):
            raise Invalid(f"'{user}' cannot be a user's name here. Set User for {address} in your ssh config.")
        if found["port"] and (not 0 < int(found["port"]) < 65536 or port not in (None, int(found["port"]))):
            raise Invalid(f"'{text}' needs one port, from 1 to 65535.")
        name = address if name is None else check_node_name(name)
        host = cls(name, "" if address == name else address, user or "", port or int(found["port"] or 0))
        if name.lower() == LOCAL and host != cls(LOCAL):
            raise Invalid(f"'{LOCAL}' is this machine. Give the node another name with --name.")
        return host

    @property
    def settings(self) -> dict[str, str | int]:
        """Its table in fleet.toml."""
        return {key: value for key, value in vars(self).items() if value and key in HOST_KEYS}
