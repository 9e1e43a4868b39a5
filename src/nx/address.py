"""A session's address: `NAME`, `NODE/NAME`, or in another multiplexer `NODE+MUX/NAME`."""

import re
from dataclasses import dataclass, replace

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import DEFAULT
from ansible_collections.nexus.fleet.plugins.module_utils.shell import check_text


@dataclass(frozen=True)
class Address:
    node: str  # empty in a bare name
    name: str  # may end in `:WINDOW.PANE`
    mux: str = ""

    @classmethod
    def parse(cls, text: str, name_needed: bool = True) -> "Address":
        where, slash, name = check_text(text, "The name").partition("/")
        node, _, mux = where.partition("+")
        address = cls(node, name, mux) if slash else cls("", text)
        if (slash and not node) or (name_needed and not address.name):
            raise Invalid(f"'{text}' is not a session. Write NAME or NODE/NAME.")
        # NODE/NAME is how a session of the nexus server is printed, so it means that whatever else the node serves.
        return replace(address, mux=DEFAULT) if address.is_exact and not mux else address

    def __str__(self) -> str:
        return f"{self.source}/{self.name}" if self.node else self.name

    @property
    def source(self) -> str:
        """The node, with the multiplexer unless that is the nexus server."""
        return self.node if self.mux in ("", DEFAULT) else f"{self.node}+{self.mux}"

    @property
    def is_pattern(self) -> bool:
        return is_glob(self.node) or is_glob(self.name)

    @property
    def is_exact(self) -> bool:
        """Whether it needs no listing to be understood."""
        return bool(self.node) and not self.is_pattern


def is_glob(text: str) -> bool:
    return re.search(r"[*?[]", text) is not None
