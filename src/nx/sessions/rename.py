"""Giving a session another name."""

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from nx.address import Address
from nx.fleet import Fleet
from nx.resolve import Names, resolve_to_change
from nx.results import Results, play_on


def rename(fleet: Fleet, old: str, new: str) -> Results:
    address, wanted = (
        resolve_to_change(fleet, Names([old], only_one=True), "Rename", with_records=True).one(),
        Address.parse(new),
    )
    if wanted.node not in ("", address.node):
        raise Invalid(f"A name changes on its own node. For another there is `nx move {address} --to {wanted.node}`.")
    return play_on(fleet, "rename", [address], to=wanted.name)
