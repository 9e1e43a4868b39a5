"""The hosts that a pattern means. Ansible passes over a name that it does not know, and Nexus refuses it."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ansible.inventory.manager import InventoryManager, split_host_pattern

from ...module_utils import advice
from ...module_utils.errors import Invalid
from ..host_patterns import IMPLICIT_GROUP

_ONE_NAME = re.compile(r"(?!@)[^!&~*?\[]+")


def joined(patterns: Sequence[str]) -> str:
    """Once a pattern has a comma, Ansible no longer splits it at its colons."""
    return ",".join(term for pattern in patterns for term in split_host_pattern(pattern))


class HostMatcher:
    def __init__(self, loader: Any, groups: Mapping[str, Collection[str]], is_slice: bool) -> None:
        """A slice of an AWX job has every group, but only some of the hosts."""
        self._is_slice = is_slice
        self._inventory = InventoryManager(loader, parse=False)
        for group, hosts in groups.items():
            self._inventory.add_group(group)
            for host in hosts:
                self._inventory.add_host(host, group=group)

    def hosts(self, patterns: list[str], limit: str = "") -> list[str]:
        """At least one, unless this is a slice."""
        pattern = joined(patterns)
        if self._is_slice:
            return self._matching(pattern, limit)
        terms = [term.lstrip("!&") for each in (pattern, limit) for term in split_host_pattern(each)]
        for term in filter(_ONE_NAME.fullmatch, terms):
            if term not in (IMPLICIT_GROUP, *self._inventory.groups) and not self._inventory.get_host(term):
                raise Invalid(f"No node or group matches '{term}'. {advice.SEE_NODES}.")
        if found := self._matching(pattern, limit):
            return found
        if limit and self._matching(pattern):
            raise Invalid(f"No node of '{patterns[0]}' lies within the limit '{limit}'.")
        raise Invalid(f"No node matches '{patterns[0]}'. {advice.SEE_NODES}.")

    def is_one_host(self, pattern: str) -> bool:
        terms = split_host_pattern(pattern)
        return len(terms) == 1 and bool(_ONE_NAME.fullmatch(terms[0])) and terms[0] not in self._inventory.groups

    def _matching(self, pattern: str, limit: str = "") -> list[str]:
        self._inventory.subset(limit or None)
        return [str(host.name) for host in self._inventory.get_hosts(pattern, ignore_limits=not limit)]
